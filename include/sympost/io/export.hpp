#pragma once

#include <string>
#include <string_view>
#include <sympost/core/compiled.hpp>
#include <sympost/posterior/fitted_formula.hpp>

namespace sympost {

/// A Python module with one function, `formula`, of all the inputs in the data's order. They may be
/// numbers or NumPy arrays.
SYMPOST_API std::string export_python(const FittedFormula& fitted, std::string_view target);

/// C++ source of one function, `formula`, of all the inputs in the data's order.
SYMPOST_API std::string export_cpp(const FittedFormula& fitted, std::string_view target);

/// An equation for LaTeX's math mode, with each constant rounded to its uncertainty.
SYMPOST_API std::string export_latex(const FittedFormula& fitted, std::string_view target);

}  // namespace sympost

#ifndef SYMPOST_COMPILED
#include <sympost/io/export/languages.hpp>
#endif
