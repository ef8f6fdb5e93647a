#include <exception>
#include <iomanip>
#include <iostream>
#include <string>
#include <vector>

#include "registry.hpp"

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const auto chosen = bench::registry().find(words.empty() ? "" : words[0]);
  if (chosen == bench::registry().end()) {
    std::cout << "usage: ./run bench NAME [--quick] [--threads N] [ARGUMENT...]\n\n";
    for (const auto& [name, benchmark] : bench::registry()) {
      std::cout << "  " << std::left << std::setw(19) << name << benchmark.summary << '\n';
    }
    return words.empty() ? 0 : 2;
  }
  bench::Settings settings;
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i] == "--quick") {
      settings.quick = true;
    } else if (words[i] == "--threads" && i + 1 < words.size()) {
      settings.threads = std::stoi(words[++i]);
    } else {
      settings.arguments.push_back(words[i]);
    }
  }
  chosen->second.run(settings);
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
