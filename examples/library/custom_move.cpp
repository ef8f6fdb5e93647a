// A move of your own in the tempered chains: two inputs trade places throughout a formula. The data
// are simulated.
#include <iostream>
#include <sympost/fit.hpp>

namespace {

struct ExchangeColumns {
  static std::string name() { return "exchange columns"; }

  /// The same pair of columns undoes the move, so the proposal is symmetric and its ratio is 1.
  static std::optional<sympost::Proposal> propose(const sympost::Prior& prior,
                                                  const sympost::Derivation& state,
                                                  sympost::Random& random) {
    const auto draw = [&] {
      return static_cast<sympost::RuleId>(prior.first_column_rule() +
                                          random.below(prior.vocabulary().columns().size()));
    };
    const sympost::RuleId first = draw();
    const sympost::RuleId second = draw();
    sympost::Proposal proposal{.derivation = state, .log_ratio = 0};
    for (sympost::RuleId& rule : proposal.derivation) {
      if (rule == first || rule == second) rule = rule == first ? second : first;
    }
    return proposal;
  }
};

}  // namespace

int main() try {
  constexpr int rows = 30;
  sympost::Dataset data{
      .names = {"mass", "radius"}, .x = Eigen::MatrixXd(rows, 2), .y = Eigen::VectorXd(rows)};
  sympost::Random random(1);
  for (int i = 0; i < rows; ++i) {
    const double mass = data.x(i, 0) = random.uniform(1, 5);
    const double radius = data.x(i, 1) = random.uniform(1, 3);
    data.y[i] = (9.8 * mass / (radius * radius)) + (0.1 * random.normal());
  }

  sympost::ChainOptions chains;
  chains.moves.push_back({.move = ExchangeColumns(), .weight = 0.1, .engine = "exchange"});
  const auto posterior =
      sympost::fit(data, {.evaluations = 20'000, .engine = sympost::TemperedChains(chains)});

  for (const auto& formula : posterior.top(3)) {
    std::cout << formula.probability << ' ' << formula.text << '\n';
  }
  for (const auto& [name, count] : posterior.diagnostics().run.by_engine) {
    std::cout << name << ": " << count << " evaluations\n";
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
