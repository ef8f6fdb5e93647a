// sympost._core: the program's commands, run inside Python. _core.pyi describes it.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <charconv>
#include <cli/host.hpp>
#include <cli/program.hpp>
#include <cmath>
#include <cstdint>
#include <exception>

namespace {

namespace nb = nanobind;
using Numbers = nb::ndarray<const double, nb::ndim<1>, nb::device::cpu>;
using Fields = std::vector<std::string>;

std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
nb::bytes bytes_of(std::string_view text) { return nb::bytes(text.data(), text.size()); }

/// Paths and messages need not be UTF-8, so they cross as bytes.
std::vector<std::string> strings_of(const std::vector<nb::bytes>& words) {
  std::vector<std::string> strings;
  strings.reserve(words.size());
  for (const nb::bytes& word : words) strings.emplace_back(view_of(word));
  return strings;
}

/// Exactly, and a whole number without an exponent, since it may name a group.
void append_number(std::string& text, double value) {
  if (std::isnan(value)) {
    text += "NA";
    return;
  }
  constexpr double exactly_whole = 1e15;
  constexpr std::size_t longest = 32;
  std::array<char, longest> digits{};
  char* first = digits.data();
  const bool whole = std::abs(value) < exactly_whole && value == std::round(value);
  text.append(first, whole ? std::to_chars(first, first + longest, std::llround(value)).ptr
                           : std::to_chars(first, first + longest, value).ptr);
}

nb::bytes csv_text(std::string text, const std::vector<std::variant<Numbers, Fields>>& columns,
                   std::size_t rows) {
  for (const auto& column : columns) {
    if (std::visit([](const auto& cells) { return cells.size(); }, column) != rows)
      throw nb::value_error("the columns differ in length");
  }
  for (std::size_t i = 0; i < rows && !columns.empty(); ++i) {
    for (const auto& column : columns) {
      if (const auto* numbers = std::get_if<Numbers>(&column)) {
        append_number(text, (*numbers)(i));
      } else {
        text += std::get<Fields>(column)[i];
      }
      text += ',';
    }
    text.back() = '\n';
  }
  return bytes_of(text);
}

/// Takes the interpreter's lock now and then, to show progress and to see Ctrl-C.
class Watcher {
 public:
  explicit Watcher(nb::callable show) : show_(std::move(show)) {}

  bool operator()(const sympost::Progress& progress) {
    constexpr double pause_seconds = 0.1;
    if (stopped_ || clock_.seconds() < next_) return !stopped_;
    const nb::gil_scoped_acquire lock;
    attempt([&] {
      const nb::object answer =
          show_(progress.stage, progress.fraction, progress.done, bytes_of(progress.note));
      stopped_ = answer.is(nb::bool_(false));
    });
    next_ = clock_.seconds() + pause_seconds;
    return !stopped_;
  }

  /// A Ctrl-C between the search and the return must not cost the result either.
  void finish() {
    if (next_ > 0) attempt([] {});
    if (error_) std::rethrow_exception(error_);
  }

 private:
  template <class Call>
  void attempt(const Call& call) {
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      call();
    } catch (const nb::python_error& error) {
      stopped_ = true;
      if (!error.matches(PyExc_KeyboardInterrupt)) error_ = std::current_exception();
    }
  }

  nb::callable show_;
  sympost::Stopwatch clock_;
  double next_ = 0;
  bool stopped_ = false;
  std::exception_ptr error_;
};

struct Product {
  std::function<std::string()> make;

  nb::bytes operator()() const {
    return bytes_of([&] {
      const nb::gil_scoped_release unlocked;
      return make();
    }());
  }
};

nb::tuple run(const std::vector<nb::bytes>& arguments,
              const std::map<std::string, nb::bytes>& files, const nb::callable& show) {
  const std::vector<std::string> words = strings_of(arguments);
  Watcher watcher(show);
  cli::Host host;
  host.progress = std::ref(watcher);
  for (const auto& [name, text] : files) host.files[name] = view_of(text);
  const int status = [&] {
    const nb::gil_scoped_release unlocked;
    return cli::run_hosted(words, host);
  }();
  watcher.finish();

  nb::list messages;
  for (const auto& [kind, text] : host.messages)
    messages.append(nb::make_tuple(kind, bytes_of(text)));
  nb::dict products;
  for (auto& [name, make] : host.products) products[name.c_str()] = Product{std::move(make)};
  return nb::make_tuple(status, bytes_of(host.output), messages, products);
}

int run_program(const std::vector<nb::bytes>& arguments) {
  std::vector<const char*> words{"sympost"};
  for (const nb::bytes& argument : arguments) words.push_back(argument.c_str());
  return cli::run_program(static_cast<int>(words.size()), words.data());
}

}  // namespace

NB_MODULE(_core, core) {
  nb::set_leak_warnings(false);  // a notebook keeps its results to the end
  nb::class_<Product>(core, "Product").def("__call__", &Product::operator());
  core.def("run", run);
  core.def("run_program", run_program);
  core.def("csv_text", csv_text);
  core.def("formula_table", [](const nb::bytes& result, std::size_t top) {
    return cli::formula_table(view_of(result), top);
  });
}
