// `qmgr -c DIRECTIVE`, for the directives that an install and an uninstall give.
#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <iostream>
#include <sstream>

#include "hooks/pbs/server/values.h"
#include "tests/pbs/stand_in/state.h"

namespace runorder::stand_in {
namespace {

void assign(pbs::Record& record, std::string_view assignment) {
  const auto trimmed = [](std::string_view text) {
    return boost::trim_copy_if(std::string(text), boost::is_any_of(" \"'"));
  };
  const std::size_t equals = std::min(assignment.find('='), assignment.size());
  const std::string_view value = assignment.substr(std::min(equals + 1, assignment.size()));
  set(record, {trimmed(assignment.substr(0, equals)), "", trimmed(value)});
}

void obey(const std::string& directive) {
  State state = load_state();
  std::istringstream words(directive);
  std::string verb;
  std::string kind;
  words >> verb >> kind;
  std::string name = state["server"].at(0).name;
  if (kind != "server") words >> name;
  std::string rest;
  std::getline(words, rest);

  const pbs::Record* fault = find(state["fault"], "qmgr");
  if (fault != nullptr && directive.starts_with(fault->get("directive"))) {
    throw std::runtime_error("Unauthorized Request");
  }
  pbs::Record* record = find(state[kind], name);
  if ((record == nullptr) != (verb == "create")) throw std::runtime_error("wrong name " + name);
  if (verb == "create") {
    record = &state[kind].emplace_back(pbs::Record{.name = name});
    for (const std::string_view assignment : pbs::split(rest, ',')) assign(*record, assignment);
  } else if (verb == "delete") {
    for (const pbs::Record& job : state["job"]) {
      if (!job.get("Resource_List", name).empty()) throw std::runtime_error("Error (15174)");
    }
    state[kind].erase(state[kind].begin() + (record - state[kind].data()));
  } else {
    assign(*record, verb == "import" ? "script=" + rest : rest);
  }
  save_state(state);
}

}  // namespace
}  // namespace runorder::stand_in

int main(int argc, char** argv) {
  try {
    runorder::stand_in::obey(argv[argc - 1]);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "qmgr: " << error.what() << '\n';
    return 1;
  }
}
