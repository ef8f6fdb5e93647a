#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <string>
#include <sympost/core/eigen.hpp>
#include <sympost/formula/formula.hpp>

namespace sympost {

/// A formula with values for its constants, as a function of the inputs. It is valid during the
/// call that it is passed to. Matrices of inputs have a row for each point, and the data's columns.
class Curve {
 public:
  [[nodiscard]] virtual const Formula& formula() const = 0;
  /// NaN where the formula is undefined.
  virtual Eigen::VectorXd operator()(const Eigen::MatrixXd& x) const = 0;
  /// Also the derivatives, as points by constants.
  virtual Eigen::VectorXd operator()(const Eigen::MatrixXd& x, Eigen::MatrixXd& jacobian) const = 0;
  /// Evaluations count their own work. This adds the caller's, in about nanoseconds, which must
  /// never come from a clock.
  virtual void add_work(std::uint64_t work) const = 0;

 protected:
  ~Curve() = default;
};

/// How a formula becomes the expected measurement at each row of `x`; by default it is that
/// itself. A value that is not finite gives the formula no evidence. `x` may be any of the data's
/// rows, or new ones. Threads share a model, so it must not change.
///
/// Optional member:
/// - `predict(curve, x, jacobian)`, which also gives the derivatives as rows by constants. Without
///   it they are taken by central differences.
template <class M>
concept ForwardModel = std::copy_constructible<M> &&
                       requires(const M& model, const Curve& curve, const Eigen::MatrixXd& x) {
                         { model.name() } -> std::convertible_to<std::string>;
                         { model.predict(curve, x) } -> std::convertible_to<Eigen::VectorXd>;
                       };

/// Holds any forward model. The default one is y = f(x).
struct AnyForwardModel {
  AnyForwardModel() = default;

  template <class M>
    requires(!std::same_as<M, AnyForwardModel> && requires { &M::name; })
  AnyForwardModel(const M& model) : name(model.name()) {
    static_assert(ForwardModel<M>);
    detail::require(!name.empty(), "a forward model needs a name");
    predict = [model](const Curve& f, const Eigen::MatrixXd& x) -> Eigen::VectorXd {
      return model.predict(f, x);
    };
    if constexpr (requires(const Curve& f, Eigen::MatrixXd& x) { model.predict(f, x, x); }) {
      linearise = [model](const Curve& f, const Eigen::MatrixXd& x, Eigen::MatrixXd& jacobian) {
        return Eigen::VectorXd(model.predict(f, x, jacobian));
      };
    }
  }

  [[nodiscard]] bool direct() const { return name.empty(); }

  std::string name;  ///< a result file holds this, and not the model
  std::function<Eigen::VectorXd(const Curve&, const Eigen::MatrixXd&)> predict;
  std::function<Eigen::VectorXd(const Curve&, const Eigen::MatrixXd&, Eigen::MatrixXd&)> linearise;
};

}  // namespace sympost
