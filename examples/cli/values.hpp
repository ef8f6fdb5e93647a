#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "options.hpp"

// The small languages of options' values. Each function throws an `InputError` that says what was
// expected.
namespace cli {

/// Throws `InputError` with the message, unless the condition holds.
void require(bool condition, const std::string& message);

/// The trimmed items between separators. None may be empty.
std::vector<std::string> read_list(std::string_view text, char separator = ',');

/// A number, or a date in days.
double read_input_value(std::string_view text);
std::pair<double, double> read_range(std::string_view text);  ///< 0:10
double read_positive(std::string_view text);
double read_share(std::string_view text);
/// A whole number, which may be written as 2e6.
std::uint64_t read_count(std::string_view text, std::uint64_t least, std::uint64_t most);
char read_character(std::string_view text);

void read_bound(std::string_view text, Options& options);         ///< K=0:inf
void read_prior(std::string_view text, Options& options);         ///< K=lognormal(0,2)
void read_grid(std::string_view text, Options& options);          ///< x=0:10:101,t=300
void read_input_sigmas(std::string_view text, Options& options);  ///< x=0.1,T=COLUMN
void read_units(std::string_view text, Options& options);         ///< m=kg,v=km/h
void read_at(std::string_view text, Options& options);            ///< T=300,p=1
void read_where(std::string_view text, Options& options);         ///< 2.5 or 50%

void read_starts(std::string_view text, std::map<std::string, double>& starts);  ///< a=1,b=2

/// The word as a POSIX shell reads it back.
std::string shell_word(std::string_view word);

}  // namespace cli
