#include "plugin/config/file/document.h"

#include <clocale>
#include <libconfig.h++>

#include "plugin/config/config_error.h"
#include "plugin/config/file/memory_probe.h"
#include "plugin/config/file/safe_text.h"
#include "plugin/config/reader_limits.h"

namespace runorder::config {
namespace {

// libconfig leaves the thread with the global locale, whichever one it had.
class LocaleKeeper {
 public:
  LocaleKeeper() = default;
  LocaleKeeper(const LocaleKeeper&) = delete;
  LocaleKeeper& operator=(const LocaleKeeper&) = delete;
  ~LocaleKeeper() { ::uselocale(locale_); }

 private:
  locale_t locale_ = ::uselocale(nullptr);
};

// An upper bound: libconfig checks none of its allocations. A list takes room for 16 entries at
// once.
std::size_t memory_to_parse(const SafeText& safe) {
  constexpr std::size_t bytes_per_value = 288;
  constexpr std::size_t copies_of_text = 4;
  return limits::mebibyte + safe.values * bytes_per_value + safe.text.size() * copies_of_text;
}

}  // namespace

Document::Document(std::string_view text, std::string path) : path_(std::move(path)) {
  const SafeText safe = make_safe_text(text, path_);
  require_memory(memory_to_parse(safe));
  settings_ = std::make_unique<libconfig::Config>();
  const LocaleKeeper keeper;
  try {
    settings_->readString(safe.text);
  } catch (const libconfig::ParseException& fault) {
    throw ConfigError(place_in(path_, fault.getLine()) + fault.getError() +
                      "; write each setting as key = value;");
  }
}

Document::~Document() = default;

Value Document::root() const { return {settings_->getRoot(), path_}; }

}  // namespace runorder::config
