#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <sympost/io/csv/options.hpp>
#include <sympost/model/category.hpp>
#include <sympost/model/constant_prior.hpp>
#include <utility>
#include <vector>

namespace sympost {
struct PonyGEParameters;
}

namespace cli {

// The most that the options accept.
inline constexpr std::size_t most_islands = 4096;
inline constexpr std::size_t most_threads = 4096;
inline constexpr std::size_t most_rules = 1000;
inline constexpr std::size_t most_formulas = 1'000'000;
inline constexpr std::size_t most_latent_size = 1024;
inline constexpr std::size_t most_degree = 499;
inline constexpr std::size_t most_measurements = 1000;

/// One input's evenly spaced values.
struct GridAxis {
  std::string name;
  double first = 0;
  double last = 0;
  std::size_t points = 0;
  std::string level;  ///< a single value as it was written
};

struct AskedQuantity {
  enum class Kind : std::uint8_t { where, share, area, slope };
  Kind kind;
  double value;
  double end = 0;
};

/// The command line, checked. Each command reads its own members; an empty text means "not given".
struct Options {
  std::string command;
  /// The command as a shell would take it, without its budget and its outputs.
  std::string repeat;

  std::string data;  ///< "-" for standard input
  std::string target;
  std::vector<std::string> inputs;
  sympost::TableOptions table;
  std::string test;

  std::optional<double> sigma;
  std::string sigma_column;
  std::string noise;
  std::string trials;
  std::map<std::string, sympost::InputSigma> input_sigmas;
  std::string group;
  sympost::Sharing sharing;
  std::string formula_template;
  std::map<std::string, std::string> units;
  bool heading_units = true;
  std::vector<std::string> shapes;
  bool flat_constants = false;
  std::map<std::string, sympost::ConstantPrior> constants;

  std::string grammar;
  std::string grammar_text;  ///< read once, since the file may be a pipe
  std::vector<std::string> operators;
  std::size_t max_rules = 0;
  std::string catalogue;  ///< a file, or "none"
  std::string catalogue_text;
  std::vector<std::string> guesses;
  bool count_copies = false;
  std::string encoding;
  std::vector<std::string> formulas;
  std::map<std::string, double> start;

  std::vector<std::string> states;
  std::vector<std::string> equations;
  bool rates = false;                     ///< whether `grammar` prints that of `dynamics`
  std::map<std::string, double> initial;  ///< of --initial, or of predict's --from

  std::string engine = "auto";
  std::string model;
  double seconds = 0;
  std::uint64_t evaluations = 0;
  std::uint64_t seed = 1;
  int threads = 0;
  std::size_t islands = 8;
  std::string checkpoint;
  double checkpoint_seconds = 30;
  bool resume = false;

  std::string parameters;
  std::shared_ptr<const sympost::PonyGEParameters> ponyge;  ///< what that file says
  std::string stats;
  std::optional<std::size_t> library_degree;
  std::vector<std::string> library;

  std::size_t top = 10;
  std::string json;  ///< "-" for standard output, in place of the table
  std::string report;
  std::string figure;
  std::string draws;
  bool linearise = false;

  std::string result;
  std::vector<GridAxis> grid;
  double level = 0.9;
  std::string language;
  std::size_t rank = 1;
  std::vector<AskedQuantity> quantities;
  bool peak = false;
  std::string along;
  std::optional<std::pair<double, double>> within;
  std::map<std::string, std::string> at;
  std::size_t count = 1;

  std::string corpus;
  std::string vae = "grammar";
  std::uint64_t steps = 5000;
  int latent_size = 16;
  std::string out;
};

/// Nothing if the command line only asked for help or the version, which is then printed. Throws
/// `InputError`.
std::optional<Options> parse_options(int argc, const char* const* argv);

}  // namespace cli
