// The section on how each agent plays, overall and by position.

const STATISTICS = [
  ["vpip", "VPIP", "Put chips in by choice before the flop"],
  ["preflop_raise", "PFR", "Raised before the flop"],
  ["three_bet", "3-bet", "Re-raised a first raise before the flop"],
  ["aggression", "Aggr.", "Bets and raises among its moves after the flop, checks apart"],
  ["continuation_bet", "C-bet", "Bet the flop first as the last pre-flop raiser"],
  ["fold_to_continuation_bet", "Fold to c-bet", "Folded to a continuation bet"],
  ["went_to_showdown", "Showdown", "Reached a showdown after seeing the flop, if the game has one"],
  ["won_at_showdown", "Won there", "Won or shared a pot at a showdown"],
];

function statistics(data) {
  // A figure that nobody has, such as VPIP in a river subgame, gets no column.
  const columns = STATISTICS.filter(([field]) => data.players.some((own) => isGiven(own[field])));
  const headings = () => ["Hands", ...columns.map(([, label, title]) => el("abbr", { title }, label))];
  const cells = (own) => [own.hands.toLocaleString("en-US"), ...columns.map(([field]) => percent(own[field]))];
  const holder = el("div", { id: "by-position" });
  const show = (index) => holder.replaceChildren(
    grid(["Position", "bb/100", ...headings()],
      Object.entries(data.players[index].by_position).map(([position, own]) => [position, rate(own.bb_per_100, own.ci95), ...cells(own)])));
  show(0);
  const meanings = el("details", {}, el("summary", {}, "What the columns mean"),
    el("dl", {}, columns.map(([, label, title]) => [el("dt", {}, label), el("dd", {}, title)])));
  return section("statistics", "How they play", null,
    grid(["", ...headings()], data.players.map((own) => [nameOf(own.name), ...cells(own)])),
    el("div", { class: "controls" }, menu("statistics-agent", "By position", data.players.map((own) => own.name), show)), holder, meanings);
}
