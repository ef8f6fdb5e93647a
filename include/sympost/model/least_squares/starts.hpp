#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <sympost/core/random.hpp>
#include <sympost/model/least_squares/projection.hpp>
#include <sympost/model/least_squares/sites.hpp>
#include <sympost/model/least_squares/start_rules.hpp>
#include <tuple>
#include <vector>

namespace sympost::detail {

struct StartStyle {
  double wide = 0;  ///< the chance that a constant follows `WideStarts`
  /// If above 0, that of the first wave that lacks one, as a share of the fastest that the rows
  /// resolve.
  double frequency = 0;
};

/// Draws starting values that suit the data's units. A constant scales a product; the guess makes
/// that product comparable to what it is added to, or of order one inside a function.
class StartGuesser {
 public:
  void prepare(const Formula& formula) { tree_.prepare(formula); }

  /// Replaces the NaNs among `constants`, except at `linear` slots, which need no start. Returns
  /// whether the style's frequency was used.
  bool fill(std::vector<double>& constants, std::span<const std::size_t> linear,
            const WeightedRows& rows, BlockTape<double>& tape, Random& random, StartStyle style) {
    choose_sites(constants, linear);
    for (double& constant : constants) constant = std::isfinite(constant) ? constant : 1;
    const Columns<double>& x = rows.sample != nullptr ? rows.sample->x : *rows.x;
    bool used = false;
    for (next_ = 0; next_ < sites_.size(); ++next_) {
      const ConstantSite& site = sites_[next_];
      tape.forward(tree_.code(), constants.data(), *rows.operators, x, 0);
      const bool wide = style.wide > 0 && random.chance(style.wide);
      const StartPlace place = place_of(site, tape, wide ? pick_row(rows, random) : 0, rows);
      double factor = wide ? WideStarts::factor(place, random) : UsualStarts::factor(place, random);
      if (style.frequency > 0 && !used && tree_.in_angle(site) && place.own.sd > 0) {
        used = true;
        factor = style.frequency * place.fastest_angle() / place.own.sd;
      }
      factor = root_of(factor,
                       tree_.degree(site, [&](auto node) { return tape.value(node).values[0]; }));
      if (std::isnormal(factor)) constants[tree_.code()[site.node].index] *= factor;
    }
    return used;
  }

 private:
  static constexpr std::size_t none = ConstantSite::none;
  /// The share of the wide draws that are about the highest or the lowest measurement.
  static constexpr double at_extreme = 0.3;

  /// A constant that is used several times is guessed where it matters most.
  void choose_sites(std::span<const double> constants, std::span<const std::size_t> linear) {
    const auto slot_of = [&](const ConstantSite& site) { return tree_.code()[site.node].index; };
    sites_.clear();
    for (std::size_t i = 0; i < tree_.code().size(); ++i) {
      const Node& node = tree_.code()[i];
      if (node.op != Op::constant || std::isfinite(constants[node.index]) ||
          std::ranges::find(linear, node.index) != linear.end()) {
        continue;
      }
      const ConstantSite site = tree_.locate(i);
      const auto earlier = std::ranges::find(sites_, node.index, slot_of);
      if (earlier == sites_.end()) {
        sites_.push_back(site);
      } else if (weight_of(site) > weight_of(*earlier)) {
        *earlier = site;
      }
    }
    // Inner sums first, and in each the shift after the scales that it has to suit.
    std::ranges::sort(sites_, {}, [&](const ConstantSite& site) {
      return std::tuple(tree_.count_constants(site.sum), site.sum, !tree_.varies(site.product),
                        site.product, site.node);
    });
  }

  [[nodiscard]] std::tuple<bool, bool, bool, std::ptrdiff_t> weight_of(
      const ConstantSite& site) const {
    return {site.context != none, site.context != none || site.sibling != none,
            tree_.varies(site.sum) || tree_.in_exponent(site), -tree_.count_constants(site.sum)};
  }

  static std::size_t pick_row(const WeightedRows& rows, Random& random) {
    if (rows.sample != nullptr && random.chance(at_extreme))
      return random.pick(rows.sample->extremes);
    return random.below(std::min(rows.x->rows(), BlockTape<double>::block_rows));
  }

  [[nodiscard]] StartPlace::Role role_of(const ConstantSite& site,
                                         const BlockTape<double>& tape) const {
    using Role = StartPlace::Role;
    if (site.context == none) return Role::term;
    if (tree_.in_angle(site)) return Role::angle;
    if (tree_.in_exponent(site)) return Role::exponent;
    const Op op = tree_.op(site.context);
    if (op == Op::exp || op == Op::tanh) return Role::growth;
    if (op == Op::asin || op == Op::call1) return Role::bounded;
    if (op == Op::power) {
      const double exponent = tape.value(site.context - 1).values[0];
      const bool whole = !tree_.holds_constant(site.context - 1) && exponent > 0 &&
                         exponent == std::trunc(exponent);
      return whole ? Role::other : Role::positive;
    }
    const bool divides = op == Op::divide && site.context == site.sum + 1;
    return op == Op::log || op == Op::sqrt || divides ? Role::positive : Role::other;
  }

  [[nodiscard]] StartPlace place_of(const ConstantSite& site, const BlockTape<double>& tape,
                                    std::size_t row, const WeightedRows& rows) {
    StartPlace place{.role = role_of(site, tape),
                     .own = Spread(tape.value(site.product), tape.rows(), row),
                     .summed = site.sibling != none,
                     .rows = static_cast<double>(rows.x->rows())};
    if (!place.summed) return place;
    rest_.assign(tape.rows(), 0);
    double sign = 1;
    for (std::size_t node = site.product; node != site.sum; node = tree_.parent(node)) {
      const std::size_t above = tree_.parent(node);
      if (tree_.op(above) == Op::negate || (tree_.op(above) == Op::subtract && above == node + 1))
        sign = -sign;
    }
    if (!add_known_terms(site.sum, sign, tape)) {
      add_to_rest(site.sibling, tree_.op(tree_.parent(site.product)) == Op::subtract ? -1 : 1,
                  tape);
    }
    place.other = Spread({rest_.data(), ~std::size_t{0}}, tape.rows(), row);
    return place;
  }

  /// Adds up the terms of a sum whose constants all have their values; false if there is none.
  bool add_known_terms(std::size_t node, double sign, const BlockTape<double>& tape) {
    if (tree_.op(node) == Op::negate) return add_known_terms(node - 1, -sign, tape);
    if (tree_.is_sum(node)) {
      const bool left = add_known_terms(tree_.left(node), sign, tape);
      return add_known_terms(node - 1, tree_.op(node) == Op::add ? sign : -sign, tape) || left;
    }
    const auto awaited = [&](const Node& part) {
      return part.op == Op::constant &&
             std::ranges::any_of(std::span(sites_).subspan(next_), [&](const ConstantSite& site) {
               return tree_.code()[site.node].index == part.index;
             });
    };
    if (std::ranges::any_of(tree_.subtree(node), awaited)) return false;
    add_to_rest(node, sign, tape);
    return true;
  }

  void add_to_rest(std::size_t node, double sign, const BlockTape<double>& tape) {
    using Pack = simd::Pack<double>;
    for (std::size_t i = 0; i < rest_.size(); i += Pack::size) {
      (simd::load(&rest_[i]) + (Pack(sign) * tape.value(node)[i])).store_aligned(&rest_[i]);
    }
  }

  /// Only an odd power can change its sign.
  static double root_of(double factor, double degree) {
    if (std::abs(degree) == 1) return degree == 1 ? factor : 1 / factor;
    const double root = std::pow(std::abs(factor), 1 / degree);
    return std::abs(std::fmod(degree, 2)) == 1 ? std::copysign(root, factor) : root;
  }

  ConstantSites tree_;
  std::vector<ConstantSite> sites_;
  std::size_t next_ = 0;       ///< the first of them that has no value yet
  simd::Buffer<double> rest_;  ///< of the sum around it
};

}  // namespace sympost::detail
