import pytest

from tests.training.scripts import assert_it_learned, load


@pytest.mark.parametrize(
    ("name", "rounds", "baseline"), [("maskable_ppo", 2, "random"), ("sac", 250, "always-call")]
)
def test_it_learns(capsys, tmp_path, name, rounds, baseline):
    load(name).main(["--rounds", str(rounds), "--out", str(tmp_path / "agent.out")])
    assert_it_learned(capsys.readouterr().out, baseline)
    assert (tmp_path / "agent.out").is_file()


@pytest.mark.parametrize("name", ["maskable_ppo", "sac"])
@pytest.mark.parametrize(("flag", "value"), [("--rounds", "0"), ("--seed", "-1"), ("--out", "absent/agent")])
def test_bad_flags_are_refused_before_training(capsys, name, flag, value):
    with pytest.raises(SystemExit):
        load(name).main([flag, value])
    printed = capsys.readouterr()
    assert flag in printed.err.splitlines()[-1]
    assert not printed.out
