// The console blocks of a Markdown page: commands, and the output that is quoted under them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpusim::test {

using Lines = std::vector<std::string>;

/// Without spaces at the ends of lines, or empty lines at the end.
Lines lines_of(std::string_view text);

struct ConsoleCommand {
  std::string command;         // without its "$ "; a backslash at the end of a line continues it
  std::size_t first_line = 0;  // of `quoted` in the page, from 0
  Lines quoted{};
};

std::vector<ConsoleCommand> console_commands(const Lines& page);

/// Whether `quoted` is all of `output`, where a line "..." stands for any number of lines.
/// Quoting nothing claims nothing.
bool quotes(const Lines& quoted, const Lines& output);

/// The same parts of `output`: each run of lines is replaced by the run that shares most words with it.
Lines requoted(const Lines& quoted, const Lines& output);

}  // namespace gpusim::test
