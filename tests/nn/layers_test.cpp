#include <support/catch.hpp>
#include <sympost/core/storage.hpp>
#include <sympost/nn/adam.hpp>
#include <sympost/nn/recurrent.hpp>

#include "gradient_check.hpp"

namespace nn_test {

using namespace sympost;
using namespace sympost::nn;

const Packing ragged({5, 3, 3, 1});

template <class Scalar>
Matrix<Scalar> random_matrix(Index rows, Index columns, Random& random) {
  Matrix<Scalar> matrix(rows, columns);
  for (Index i = 0; i < matrix.size(); ++i) matrix(i) = static_cast<Scalar>(random.normal());
  return matrix;
}

TEMPLATE_TEST_CASE("tiled products agree with Eigen's at every remainder", "[nn]", float, double) {
  Random random(1);
  for (const Index rows : {1, 3, 4, 15, 64, 96, 127}) {
    for (const Index columns : {1, 2, 6, 11, 15}) {
      for (const Index depth : {1, 7, 131}) {
        const auto a = random_matrix<TestType>(rows, depth, random);
        const auto b = random_matrix<TestType>(depth, columns, random);
        auto plain = random_matrix<TestType>(rows, columns, random);
        auto outer = plain;
        const Matrix<TestType> expected = plain + a.lazyProduct(b);
        detail::add_matrix_product(plain, a, b);
        detail::add_outer_products(outer, a, Matrix<TestType>(b.transpose()));
        CHECK((plain - expected).cwiseAbs().maxCoeff() <
              500 * Eigen::NumTraits<TestType>::epsilon());
        CHECK(outer == plain);
      }
    }
  }
}

TEST_CASE("the gradient checker notices a wrong derivative", "[nn]") {
  Layout layout;
  const Parameter x = layout.add(2, 2, {1});
  CHECK(gradient_error(layout, [&](Tape<double>& tape) {
          const auto y = tape.constant(2 * tape[x].value());
          tape.record([&tape, x, y] { tape[x].gradient() += 1.999 * y.gradient(); });
          return y;
        }) > gradient_tolerance);
}

TEST_CASE("every operation, layer and loss has the right gradient", "[nn]") {
  Layout layout;
  const Parameter x = layout.add(3, ragged.columns(), {1});
  const Parameter y = layout.add(3, ragged.columns(), {1});
  const Parameter square = layout.add(3, 3, {1});
  const Dense dense(layout, 3, 5);
  const Embedding embedding(layout, 4, 3);
  const Conv1D convolution(layout, 3, 2, 5);
  const SequenceDense flat(layout, 3, 6, 2);
  const GRU gru(layout, 3, 3);
  const LSTM lstm(layout, 3, 3);
  const std::vector<int> targets = ragged.pack([](int i, int step) { return (i + step) % 2; });
  std::vector<std::uint8_t> allowed(3 * targets.size(), 1);
  allowed[2] = allowed[8] = 0;

  using T = Tape<double>;
  const auto check = [&](const char* name, const std::function<Variable<double>(T&)>& function) {
    INFO(name);
    CHECK(gradient_error(layout, function) < gradient_tolerance);
  };
  const auto initial = [&](T& t) { return gather(t[y], {0, 1, 2, 3}); };
  check("sum", [&](T& t) { return t[x] + (0.3 * t[y]) + t[x]; });
  check("product", [&](T& t) { return t[square] * t[square] * t[x]; });
  check("tanh", [&](T& t) { return tanh(t[x]); });
  check("relu", [&](T& t) { return relu(t[x]); });
  check("gather", [&](T& t) { return gather_sum<double>({{t[x], {2, 2}}, {t[y], {0, 7}}}); });
  check("dense", [&](T& t) { return dense(t[x]); });
  check("embedding", [&](T& t) { return embedding(t, {3, 0, 3}); });
  check("convolution", [&](T& t) { return convolution(t[x], ragged); });
  check("sequence dense", [&](T& t) { return flat(t[x], ragged); });
  check("GRU", [&](T& t) { return gru(gru(t[x], ragged), ragged); });
  check("LSTM", [&](T& t) { return lstm(lstm(t[x], ragged), ragged); });
  check("GRU state", [&](T& t) { return gru.recur(gru.input()(t[x]), ragged, initial(t)); });
  check("LSTM state", [&](T& t) { return lstm.recur(lstm.input()(t[x]), ragged, initial(t)); });
  check("squared error", [&](T& t) { return 0.5 * squared_error(t[x], t[y]); });
  check("cross-entropy", [&](T& t) { return cross_entropy(t[x], targets); });
  check("masked", [&](T& t) { return cross_entropy(t[x], targets, allowed); });
  check("divergence", [&](T& t) { return gaussian_divergence(t[x], t[y]); });
  check("draw", [&](T& t) {
    Random random(1);
    return reparameterise(t[x], t[y], random);
  });
}

TEST_CASE("recurrences have the right gradient across stretches of steps", "[nn]") {
  const Packing packing({40, 40, 33, 30, 17, 2});
  Layout layout;
  const Parameter x = layout.add(2, packing.columns(), {1});
  const GRU gru(layout, 2, 3);
  const LSTM lstm(layout, 3, 2);
  CHECK(gradient_error(layout, [&](Tape<double>& tape) {
          return lstm(gru.recur(gru.input()(tape[x]), packing), packing);
        }) < gradient_tolerance);
}

TEST_CASE("layers and losses give their closed forms", "[nn]") {
  Layout layout;
  const Conv1D convolution(layout, 1, 1, 3);
  const SequenceDense flat(layout, 1, 3, 1);
  const GRU gru(layout, 1, 1);
  const LSTM lstm(layout, 1, 1);
  Vector<double> weights = Vector<double>::Constant(layout.size(), 0.5);
  weights.head(3) << 100, 10, 1;
  Tape<double> tape;
  tape.start(weights);
  const Packing packing({3, 1});  // the sequences (1, 2, 3) and (7)
  const auto x = tape.constant(Eigen::RowVector4d(1, 7, 2, 3));
  CHECK(convolution(x, packing).value() == Eigen::RowVector4d(12.5, 70.5, 123.5, 230.5));
  CHECK(flat(x, packing).value() == Eigen::RowVector2d(3.5, 4));

  const auto sigmoid = [](double a) { return 1 / (1 + std::exp(-a)); };
  double h = 0;
  double lstm_h = 0;
  double c = 0;
  for (const double input : {1.0, 1.5, 2.0}) {
    const double gate = sigmoid(input + (h / 2));
    h = (gate * h) + ((1 - gate) * std::tanh(input + (gate * h / 2)));
    const double a = input + (lstm_h / 2);
    c = (sigmoid(a + 1) * c) + (sigmoid(a) * std::tanh(a));
    lstm_h = sigmoid(a) * std::tanh(c);
  }
  CHECK(gru(x, packing).value()(3) == Approx(h));
  CHECK(lstm(x, packing).value()(3) == Approx(lstm_h));

  const auto logits = tape.constant(Eigen::Vector3d(1000, 0, std::log(3)));
  const std::vector<int> target{1};
  const std::vector<std::uint8_t> allowed{0, 1, 1};
  CHECK(cross_entropy(logits, target, allowed).value()(0) == Approx(std::log(4)));
  CHECK(cross_entropy(logits, target).value()(0) == Approx(1000));
  CHECK(gaussian_divergence(tape.constant(Eigen::Vector2d(3, 0)),
                            tape.constant(Eigen::Vector2d(0, std::log(2))))
            .value()(0) == Approx(4.5 + 1.5 - std::log(2)));
}

TEMPLATE_TEST_CASE("vectorised float recurrences agree with double ones", "[nn]", GRU, LSTM) {
  Layout layout;
  const Parameter x = layout.add(4, ragged.columns(), {1});
  const TestType layer(layout, 4, 37);
  Random random(1);
  const Vector<float> weights = layout.initial_weights(random);
  const auto gradient_at = [&]<class Scalar>(const Vector<Scalar>& at) {
    Tape<Scalar> tape;
    Vector<Scalar> gradient;
    tape.start(at, gradient);
    const auto y = layer(tape[x], ragged);
    tape.backward(squared_error(y, tape.variable(tape.zeros(y.rows(), y.columns()))));
    return gradient;
  };
  const Vector<double> precise = gradient_at(Vector<double>(weights.cast<double>()));
  CHECK(Vector<double>(gradient_at(weights).template cast<double>()).isApprox(precise, 1e-5));
}

TEST_CASE("Adam follows its formulas, clips, and resumes", "[nn]") {
  const AdamOptions options{.mean_decay = 0.5, .square_decay = 0.75, .max_gradient_norm = 4};
  Adam<double> adam(1, options);
  Vector<double> weight = Vector<double>::Zero(1);
  adam.step(weight, Vector<double>::Constant(1, 2), 0.1);
  CHECK(weight[0] == Approx(-0.1));

  Writer writer({"test"});
  writer(adam);
  const std::string bytes = std::move(writer).finish();
  Adam<double> resumed(1, options);
  Reader(bytes, {"test"}, "state")(resumed);
  CHECK_THROWS_AS(resumed.step(weight, Vector<double>::Constant(1, not_a_number), 0.1), Error);
  resumed.step(weight, Vector<double>::Constant(1, -400), 0.1);  // clipped to −4
  CHECK(weight[0] == Approx(-0.1 - (0.1 * (-1.5 / 0.75) / std::sqrt(4.75 / 0.4375))));

  Adam<double> larger(2);
  CHECK_THAT(refusal([&] { Reader(bytes, {"test"}, "state")(larger); }), mentions("wrong size"));
}

TEST_CASE("networks refuse shapes that do not fit", "[nn]") {
  Layout layout;
  const Dense dense(layout, 3, 2);
  const Embedding embedding(layout, 4, 2);
  const Vector<double> weights = Vector<double>::Zero(layout.size());
  Tape<double> tape;
  CHECK_THAT(refusal([&] { return embedding(tape, {0}); }), mentions("not started"));
  tape.start(weights);
  CHECK_THAT(refusal([&] { return embedding(tape, {4}); }), mentions("outside"));
  CHECK_THAT(refusal([&] { return dense(embedding(tape, {0})); }), mentions("rows"));
  CHECK_THAT(refusal([&] { tape.backward(embedding(tape, {0})); }), mentions("gradient"));
  CHECK_THAT(refusal([] { return Packing({1, 2}); }), mentions("longest first"));
  CHECK_THAT(refusal([&] { return Conv1D(layout, 1, 1, 2); }), mentions("odd"));
  CHECK_THAT(refusal([&] { return Dense(layout, 0, 1); }), mentions("positive"));
}

}  // namespace nn_test
