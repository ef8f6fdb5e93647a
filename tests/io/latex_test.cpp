#include <string>
#include <support/catch.hpp>
#include <sympost/io/export/latex.hpp>
#include <sympost/io/export/mathml.hpp>
#include <sympost/io/export/rounding.hpp>
#include <utility>
#include <vector>

namespace typeset_test {
using namespace sympost;

std::string to_latex(const Formula& formula, const Vocabulary& vocabulary,
                     const std::vector<std::string>& constants) {
  return detail::Typesetter(detail::latex_notation, {vocabulary, constants})
      .formula(formula, vocabulary, constants);
}

std::string latex(const std::string& text, std::vector<std::string> constants = {}) {
  Vocabulary vocabulary({"x", "y", "T (K)", "lambda", "pi", "mass"});
  const Formula formula = read_formula(text, vocabulary);
  if (constants.empty()) constants = vocabulary.constant_names(formula);
  return to_latex(formula, vocabulary, constants);
}

TEST_CASE("LaTeX keeps the meaning with the brackets that a mathematician would write") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"k1*x/(k2 + x)", R"(\frac{k_{1}\,x}{k_{2} + x})"},
      {"x/y/2*a", R"(\frac{x\,a}{y \times 2})"},
      {"x/(y/a)", R"(\frac{x\,a}{y})"},
      {"x - (y - 1)", R"(x - \left(y - 1\right))"},
      {"x + (-y - 1)", R"(x + \left(-y - 1\right))"},
      {"x - -(y + 1)", R"(x + y + 1)"},
      {"-(x + y)", R"(-\left(x + y\right))"},
      {"x*-y", R"(-x\,y)"},
      {"(x + 1)*(y - 1)", R"(\left(x + 1\right)\,\left(y - 1\right))"},
      {"-x**2", R"(-x^{2})"},
      {"(-x)**2", R"(\left(-x\right)^{2})"},
      {"(x**2)**y", R"(\left(x^{2}\right)^{y})"},
      {"(x/y)**(3/2)", R"(\left(\frac{x}{y}\right)^{3/2})"},
      {"2*3**x", R"(2 \times 3^{x})"},
      {"sqrt(1)*log(x)", R"(\sqrt{1}\,\ln\left(x\right))"},
      {"T_K*lambda_*pi*pi_*mass", R"(T\,\lambda\,\pi\,\mathrm{pi\_}\,\mathrm{mass})"},
  }));
  CHECK(latex(text) == expected);
}

TEST_CASE("A constant's sign and exponent are typeset with it") {
  CHECK(latex("x + a*y", {"-1.50e-07"}) == R"(x - 1.50 \times 10^{-7}\,y)");
  CHECK(latex("a**x", {"2e+30"}) == R"(\left(2 \times 10^{30}\right)^{x})");
  CHECK(latex("a**x", {"-2"}) == R"(\left(-2\right)^{x})");
  CHECK_THROWS_AS(latex("a*b", {"1"}), InputError);
}

TEST_CASE("A unit is no subscript, and no two names look alike") {
  const auto product = [](const std::vector<std::string>& columns, std::string text) {
    Vocabulary vocabulary(columns);
    for (const std::string& name : vocabulary.variables()) text += '*' + name;
    const Formula formula = read_formula(text, vocabulary);
    return to_latex(formula, vocabulary, vocabulary.constant_names(formula));
  };
  CHECK(product({"Ce (mg/(L h))", "λ[nm]", "m, kg", "v_0 (m/s)"}, "a") ==
        R"(a\,\mathrm{Ce}\,\lambda\,m\,v_{0})");
  CHECK(product({"ln(P)", "x[2]", "u(1-u)"}, "a") ==
        R"(a\,\mathrm{ln}_{P}\,x_{2}\,u_{\mathrm{1\_u}})");
  CHECK(product({"T (K)", "T (C)", "a (s)", "pi (rad)"}, "a") ==
        R"(a\,T_{K}\,T_{C}\,a_{s}\,\pi_{\mathrm{rad}})");
  CHECK(product({"x1", "x_1", "k_1", "x2"}, "const") ==
        R"(\mathrm{k1}\,\mathrm{x1}\,\mathrm{x\_1}\,\mathrm{k\_1}\,x_{2})");
  CHECK(product({"mu", "µ"}, "a") == R"(a\,\mathrm{mu}\,\mathrm{mu\_})");
}

TEST_CASE("MathML has the same layout") {
  Vocabulary vocabulary({"x"});
  const Formula formula = read_formula("sqrt(x)/(k1 - 2)", vocabulary);
  const auto constants = vocabulary.constant_names(formula);
  CHECK(detail::Typesetter(detail::mathml_notation, {vocabulary, constants})
            .formula(formula, vocabulary, constants) ==
        "<mfrac><mrow><msqrt><mi>x</mi></msqrt></mrow><mrow><msub><mi>k"
        "</mi><mn>1</mn></msub><mo>−</mo><mn>2</mn></mrow></mfrac>");
}

TEST_CASE("A value is rounded at its error's second digit") {
  CHECK(rounded_to_error(107.893, 2.3) == "107.9");
  CHECK(rounded_to_error(0.18, 0.0071) == "0.1800");
  CHECK(rounded_to_error(-12345.6, 230) == "-12350");
  CHECK(rounded_to_error(6.67430e-11, 1.5e-13) == "6.674e-11");
  CHECK(rounded_to_error(0.01234, 50) == "0.012");
  CHECK(rounded_to_error(1.0 / 3, 0) == "0.333333");
}

}  // namespace typeset_test
