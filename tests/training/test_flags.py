import pytest

from tests.training.scripts import load


@pytest.mark.parametrize(
    "command",
    [
        *(
            f"{name} {flag}"
            for name in ("maskable_ppo", "sac")
            for flag in ("--rounds 0", "--seed -1", "--out absent/agent")
        ),
        "recurrent_ppo --updates 0",
        "recurrent_ppo --out absent/agent",
        "planes_cnn --decisions 0",
        "tokens_transformer --seed -1",
        "mccfr --iterations -1",
        "mccfr --stack-bb 1",
        "search_agent --deals 0",
        "behaviour_cloning hands.phhs --learning-rate -1",
        "behaviour_cloning hands.phhs --depth -1",
        "behaviour_cloning hands.phhs --out .",
    ],
)
def test_bad_flags_are_refused_before_training(monkeypatch, capsys, command):
    name, *_, flag, _ = words = command.split()
    monkeypatch.setattr("sys.argv", words)
    with pytest.raises(SystemExit):
        load(name).main()
    printed = capsys.readouterr()
    assert flag in printed.err.splitlines()[-1]
    assert not printed.out
