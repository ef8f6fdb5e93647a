#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <sympost/model/least_squares/inherit.hpp>
#include <sympost/search/latent/factor_encodings.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Takes a few factors or terms through a latent space, as a small formula of their own. A `var`
/// of that formula stands for a column, or for a whole part that comes back unchanged, with its
/// fitted constants. Every result is empty if there was no valid decode.
class TermDecoder {
  using Sum = algebra::Sum;

 public:
  /// The space's prior must have the default grammar's skeleton.
  explicit TermDecoder(std::shared_ptr<const LatentSpace> space)
      : space_(std::move(space)),
        factors_(std::make_shared<const FactorEncodings>(*space_)),
        skeleton_(without_shapes(space_->prior().skeletons()[0])),
        first_part_(space_->prior().vocabulary().columns().size()) {}

  /// What the networks have spent since the last call.
  std::uint64_t take_work() { return std::exchange(workspace_.work, 0); }

  /// A decode near the encoding of some terms.
  Sum near(Sum terms, Random& random) {
    parts_.clear();
    for (algebra::Term& term : terms) algebra::release(term.coefficient);
    set_parts_aside(terms, random);
    const Formula before = algebra::to_formula(terms);
    std::vector<std::size_t> columns;
    take_columns(terms, columns);
    const auto derivation = SumDeriver(*skeleton_).derive(terms);
    if (!derivation) return {};
    const Derivation bare = space_->prior().without_columns(*derivation);
    if (!space_->holds(bare)) return {};

    const Encoding encoding = space_->encode(bare, workspace_);
    Derivation decoded;
    double angle = Odds::angle * random.uniform(1 - Odds::jitter, 1 + Odds::jitter);
    for (int attempt = 0; attempt < Odds::attempts; ++attempt, angle *= Odds::widening) {
      decoded = decode(&encoding, angle, random);
      if (decoded != bare || random.chance(Odds::only_rename)) break;
    }
    if (decoded.empty()) return {};
    fit_columns(columns, count_vars(decoded), random);
    if (!columns.empty() && (decoded == bare || random.chance(Odds::rename))) {
      rename(columns, random);
    }
    Formula after = formula_of(decoded, columns);
    if (random.chance(Odds::warm)) inherit_constants(before, after);
    return with_parts(after);
  }

  /// A decode near a common factor, or now and then from anywhere. If a `part` is given, it stands
  /// for one `var`.
  Sum fresh(Random& random, std::optional<Sum> part = {}) {
    parts_.clear();
    const Encoding* encoding =
        random.chance(Odds::anywhere) ? nullptr : factors_->draw(part.has_value(), random);
    const Derivation decoded = decode(encoding, Odds::fresh_angle, random);
    if (decoded.empty()) return {};
    std::vector<std::size_t> columns;
    fit_columns(columns, count_vars(decoded), random);
    if (part && !columns.empty()) random.pick(columns) = set_aside(std::move(*part));
    return with_parts(formula_of(decoded, columns));
  }

 private:
  /// Round numbers that were set with the benchmark laws in view.
  struct Odds {
    static constexpr double angle = 0.4;  ///< of a trajectory from a term, on average
    static constexpr double jitter = 0.5;
    static constexpr double fresh_angle = 0.1;  ///< from a common factor
    static constexpr double anywhere = 0.1;
    /// A decode that gives back its input is drawn again from further away, or has a column
    /// changed.
    static constexpr int attempts = 3;
    static constexpr double widening = 1.4;
    static constexpr double only_rename = 0.15;
    static constexpr double rename = 0.1;  ///< of the other decodes
    static constexpr double exchange = 0.5;
    static constexpr double set_aside = 0.4;  ///< of functions and sums in parentheses
    static constexpr double at_end = 0.5;     ///< of the `var`s that a decode adds or drops
    static constexpr double reuse = 0.1;      ///< of those added, which repeat another
    static constexpr double warm = 0.85;      ///< of decodes, which keep the values of constants
  };

  /// A model need not know the rules that a catalogue has taught.
  static std::shared_ptr<const Skeleton> without_shapes(Skeleton skeleton) {
    skeleton.shapes.clear();
    return std::make_shared<const Skeleton>(std::move(skeleton));
  }

  /// Under the potential ½|z|², a Hamiltonian trajectory turns z towards its momentum by an angle.
  /// Without an encoding it decodes the momentum, a draw from N(0, I).
  Derivation decode(const Encoding* from, double angle, Random& random) {
    Eigen::VectorXd z(space_->dimension());
    for (double& coordinate : z) coordinate = random.normal();
    if (from != nullptr) z = (std::sin(angle) * z) + (std::cos(angle) * from->sample(random));
    return space_->decode(z, random, workspace_).sequence;
  }

  [[nodiscard]] std::size_t count_vars(const Derivation& bare) const {
    return space_->prior().with_columns(bare, [] { return 0; }).size() - bare.size();
  }

  /// A grammar may also write columns by name, so there may be more variables than `var`s.
  [[nodiscard]] Formula formula_of(const Derivation& bare,
                                   const std::vector<std::size_t>& columns) const {
    return formula_with_columns(space_->prior(), bare, [&](std::size_t k) {
      return k < columns.size() ? columns[k] : skeleton_->columns[0];
    });
  }

  /// Returns the number beyond the columns that stands for the part.
  std::size_t set_aside(Sum part) {
    parts_.push_back(std::move(part));
    return first_part_ + parts_.size() - 1;
  }

  void set_parts_aside(Sum& sum, Random& random) {
    for (algebra::Term& term : sum) {
      for (algebra::Factor& factor : term.factors) {
        if (!factor.arguments.empty() && random.chance(Odds::set_aside)) {
          const algebra::Scalar exponent = std::exchange(factor.exponent, {});
          factor = algebra::variable(set_aside(sum_of(term_of(std::move(factor)))), exponent);
        }
        for (Sum& argument : factor.arguments) set_parts_aside(argument, random);
      }
    }
  }

  [[nodiscard]] Sum with_parts(const Formula& formula) const {
    Sum sum = algebra::to_sum(formula, true);
    put_parts_back(sum);
    return sum;
  }

  void put_parts_back(Sum& sum) const {
    for (algebra::Term& term : sum) {
      for (algebra::Factor& factor : term.factors) {
        for (Sum& argument : factor.arguments) put_parts_back(argument);
        if (factor.node.op == Op::variable && factor.node.index >= first_part_) {
          factor = algebra::group(parts_[factor.node.index - first_part_], factor.exponent);
        }
      }
    }
  }

  /// Lists what the variables stand for, and leaves a column that the grammar derives in each.
  void take_columns(Sum& sum, std::vector<std::size_t>& columns) const {
    for (algebra::Term& term : sum) {
      for (algebra::Factor& factor : term.factors) {
        for (Sum& argument : factor.arguments) take_columns(argument, columns);
        if (factor.node.op != Op::variable) continue;
        columns.push_back(std::exchange(factor.node, Node::variable(skeleton_->columns[0])).index);
      }
    }
  }

  /// Drops or draws columns until there are `count`. The others keep their order.
  void fit_columns(std::vector<std::size_t>& columns, std::size_t count, Random& random) const {
    const auto place = [&](std::size_t places) {
      return columns.begin() + static_cast<std::ptrdiff_t>(
                                   random.chance(Odds::at_end) ? places - 1 : random.below(places));
    };
    while (columns.size() > count) columns.erase(place(columns.size()));
    while (columns.size() < count) {
      const bool reuse = !columns.empty() && random.chance(Odds::reuse);
      const std::size_t column = reuse ? random.pick(columns) : random.pick(skeleton_->columns);
      columns.insert(place(columns.size() + 1), column);
    }
  }

  /// Changes a column in one place, or exchanges two in all.
  void rename(std::vector<std::size_t>& columns, Random& random) const {
    std::size_t& chosen = random.pick(columns);
    const std::size_t from = chosen;
    const std::size_t to = random.pick(skeleton_->columns);
    if (random.chance(Odds::exchange)) {
      for (std::size_t& column : columns)
        column = column == from ? to : column == to ? from : column;
    }
    chosen = to;
  }

  std::shared_ptr<const LatentSpace> space_;
  std::shared_ptr<const FactorEncodings> factors_;
  std::shared_ptr<const Skeleton> skeleton_;
  std::size_t first_part_;
  std::vector<Sum> parts_;
  LatentSpace::Workspace workspace_;
};

}  // namespace sympost::detail
