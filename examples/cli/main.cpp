// The sympost program. It uses only the library's public headers.

#include "program.hpp"

int main(int argc, char** argv) { return cli::run_program(argc, argv); }
