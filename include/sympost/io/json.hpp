#pragma once

// Result files: `to_json` writes one, and `read_result` reads it back.
#include <sympost/io/json/reader.hpp>
#include <sympost/io/json/writer.hpp>
