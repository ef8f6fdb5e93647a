#include <support/catch.hpp>
#include <sympost/posterior/ledger.hpp>

namespace ledger_test {
using namespace sympost;

Formula numbered(double number) { return Formula({Node::number(number)}); }

TEST_CASE("a ledger counts a derivation once, and keeps the best evidence") {
  Ledger ledger;
  ledger.record(numbered(1), {.log_evidence = -5}, {std::log(0.1), {1}});
  ledger.record(numbered(1), {.log_evidence = -3}, {std::log(0.1), {1}});
  ledger.record(numbered(1), {.log_evidence = -4}, {std::log(0.2), {2}});
  REQUIRE(ledger.size() == 1);
  CHECK(ledger.entries()[0].log_prior == Approx(std::log(0.3)));
  CHECK(ledger.entries()[0].score.log_evidence == -3);
  CHECK(ledger.best_log_posterior() == Approx(std::log(0.3) - 3));
}

TEST_CASE("a formula's variants add up, and each keeps its own best fit") {
  Ledger ledger;
  const auto record = [&](std::uint16_t variant, double evidence, double constant) {
    ledger.record(Formula({Node::constant(constant)}),
                  {.log_evidence = std::log(evidence), .variant = {variant}}, {});
  };
  record(0, 2, 10);
  record(1, 3, 11);
  record(1, 1, 12);
  record(2, 1, 13);
  record(0, 4, 14);
  const LedgerEntry& entry = ledger.entries().at(0);
  CHECK(ledger.best_log_posterior() == Approx(std::log(4 + 3 + 1)));
  CHECK(entry.formula.constants()[0] == 14);
  CHECK(entry.under({1})->formula.constants()[0] == 11);
  CHECK_FALSE(entry.under({3}));
}

TEST_CASE("merging ledgers is idempotent and commutes") {
  Random random(1);
  std::array<Ledger, 2> parts;
  for (int i = 0; i < 400; ++i) {
    const auto rule = static_cast<RuleId>(random.below(6));
    parts[i % 2].record(
        numbered(static_cast<double>(random.below(60))),
        {.log_evidence = random.normal(), .variant = {static_cast<std::uint16_t>(random.below(3))}},
        {-1.0 - rule, {rule}});
  }
  Ledger forward = parts[0];
  forward.merge(parts[1]);
  Ledger backward = parts[1];
  for (int repeat = 0; repeat < 2; ++repeat) {
    backward.merge(parts[0]);
    backward.merge(forward);
    backward.merge(backward);
  }
  REQUIRE(forward.size() == backward.size());
  for (const LedgerEntry& entry : forward.entries()) {
    const LedgerEntry* twin = backward.find(entry.formula.key());
    REQUIRE(twin != nullptr);
    CHECK(twin->origins == entry.origins);
    CHECK(twin->log_posterior() == entry.log_posterior());
  }
}

TEST_CASE("pruning drops only negligible entries, and keeps the best of each size") {
  Ledger ledger;
  for (int i = 0; i < 5000; ++i) ledger.record(numbered(i), {.log_evidence = -0.01 * i}, {});
  const Formula longer({Node::number(1), {Op::negate}});
  ledger.record(longer, {.log_evidence = -1000}, {});
  ledger.prune();
  CHECK(ledger.size() < 2510);
  CHECK(ledger.find(numbered(2499).key()) != nullptr);
  CHECK(ledger.find(longer.key()) != nullptr);
  CHECK(ledger.admits(numbered(-1), 0, -24));
  CHECK_FALSE(ledger.admits(numbered(-1), 0, -26));
}

TEST_CASE("a ledger of equally good formulas stays within its cap") {
  Ledger ledger;
  for (int i = 0; i < 70000; ++i) ledger.record(numbered(i), {.log_evidence = -1e-6 * i}, {});
  ledger.prune();
  CHECK(ledger.size() <= Ledger::max_entries + 1);
  CHECK(ledger.best(1)[0]->formula.key() == numbered(0).key());
}

}  // namespace ledger_test
