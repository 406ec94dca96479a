#include <algorithm>
#include <filesystem>
#include <ostream>
#include <sstream>

#include "hooks/harness/simulate/page/assets.h"
#include "hooks/harness/simulate/report/tables.h"
#include "hooks/harness/simulate/report/writers.h"
#include "hooks/harness/text/terminal.h"

namespace runorder::harness::simulate {
namespace {

constexpr std::size_t most_groups = 250;

// For an element's content. No text of the user's goes into an attribute.
std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : printable(text)) {
    switch (c) {
      case '&':
        safe += "&amp;";
        break;
      case '<':
        safe += "&lt;";
        break;
      case '>':
        safe += "&gt;";
        break;
      default:
        safe += c;
    }
  }
  return safe;
}

std::string element(const std::string& tag, std::string_view text) {
  return "<" + tag + ">" + escaped(text) + "</" + tag.substr(0, tag.find(' ')) + ">";
}

void write_head(const std::string& title, std::ostream& out) {
  out << R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
)" << element("title", title + " - runorder simulate")
      << "\n<style>\n"
      << assets::report_css << "</style>\n</head>\n";
}

void write_table(const FigureTable& table, std::ostream& out) {
  const auto write_row = [&](const std::vector<std::string>& cells, const std::string& tag) {
    out << (cells.front().empty() ? "<tr class=continued>" : "<tr>");
    for (std::size_t column = 0; column < cells.size(); ++column) {
      out << element(column < table.name_columns ? tag + " class=name" : tag, cells[column]);
    }
    out << "</tr>\n";
  };
  out << "<section>" << element("h2", table.title) << "<div class='card scroll'><table><thead>";
  write_row(table.headings, "th");
  out << "</thead><tbody>\n";
  for (const auto& row : table.rows) write_row(row, "td");
  out << "</tbody></table></div>";
  if (!table.footnote.empty()) out << element("p class=hint", table.footnote);
  out << "</section>\n";
}

void write_headlines(const Report& report, std::ostream& out) {
  out << "<section class=columns>\n";
  for (const Outcome& outcome : report.outcomes) {
    const auto headline = [&](const char* title, const std::string& value) {
      out << "<div>" << element("dt", title) << element("dd", outcome.all.jobs > 0 ? value : "-")
          << "</div>";
    };
    out << "<div class='card config'>" << element("h3", outcome.name) << "<dl>";
    headline("Utilisation", format_percent(outcome.utilisation));
    headline("Mean wait", format_duration(outcome.all.wait.mean));
    headline("Longest wait", format_duration(outcome.all.wait.max));
    headline("Mean slowdown", format_slowdown(outcome.all.slowdown.mean));
    std::string settings;
    for (const auto& [key, value] : outcome.settings.changed) {
      settings.append(key).append(" = ").append(value).append(";  ");
    }
    out << "</dl>" << element("code", settings.empty() ? "the defaults" : settings) << "</div>\n";
  }
  out << "</section>\n";
}

// report.js draws into the elements with an id.
void write_chart_frames(std::ostream& out) {
  out << "<section><h2>Where the CPUs went</h2><p class=legend>";
  for (const Label& use : cpu_use_names) {
    out << element("span data-use=" + std::string(use.code), use.text);
  }
  out << R"(</p><div class=columns id=machine></div></section>
<section><h2>Delivered against target share</h2>
<p class=hint>The heaviest shares' part of the CPU time in use. The dashed line is the policy's
target. A share gets less while it asks for less, and more while others leave room.</p>
<div class=columns id=shares></div></section>
<noscript><p class=hint>The charts need JavaScript.</p></noscript>
)";
}

void write_scripts(const Report& report, std::ostream& out) {
  std::ostringstream json;
  write_json(report, json, followed_shares);
  out << "<script type=application/json id=report>";
  // A '<' can only be inside a string, where this escape keeps it from ending the script.
  for (const char c : json.view()) out << (c == '<' ? "\\u003c" : std::string_view(&c, 1));
  out << "</script>\n<script>\n"
      << assets::chart_js << "\n</script>\n<script type=module>\n"
      << assets::report_js << "</script>\n";
}

}  // namespace

void write_html(const Report& report, std::ostream& out) {
  const std::string title = std::filesystem::path(report.trace.name).filename();
  write_head(title, out);
  out << "<body><header><p class=brand>runorder simulate</p>" << element("h1", title)
      << element("p", describe_trace(report.trace)) << "</header>\n<main>\n";
  if (const std::vector<std::string> lines = caveats(report); !lines.empty()) {
    out << "<ul class=caveats>";
    for (const std::string& line : lines) out << element("li", line);
    out << "</ul>\n";
  }
  write_headlines(report, out);
  write_chart_frames(out);
  write_table(overview_table(report), out);
  for (const FigureTable& table : group_tables(report, most_groups)) write_table(table, out);
  out << "<p class=hint>A job's bounded slowdown is (wait + run time) / max(run time, "
      << slowdown_bound << " s), and at least 1.</p>\n</main>\n";
  write_scripts(report, out);
  out << "</body>\n</html>\n";
}

}  // namespace runorder::harness::simulate
