#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "client/search/output.h"

namespace optgym::search {
namespace {

constexpr double kLeft = 70;
constexpr double kWidth = 560;
constexpr double kTop = 20;
constexpr double kHeight = 180;

constexpr const char* kHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><title>optgym search</title>
<style>
body { font: 15px/1.4 system-ui, sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em }
pre { white-space: pre-wrap; overflow-wrap: anywhere; background: #f4f4f4; padding: .6em }
table { border-collapse: collapse } td, th { padding: .15em .7em; text-align: right }
td:first-child, th:first-child, td:last-child, th:last-child { text-align: left; overflow-wrap: anywhere }
tr:nth-child(even) { background: #f4f4f4 } svg text { font-size: 12px }
</style>
<h1>optgym search</h1>
)";

std::string Escaped(const std::string& text) {
  return absl::StrReplaceAll(AsUtf8(text), {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

// The best cost so far, over time, under a dashed line for the baseline.
std::string Plot(const Goal& goal, const Finding& finding) {
  double low = finding.best;
  for (const BestCandidates::Point& point : finding.progress) low = std::min(low, point.cost);
  const double high =
      std::max(finding.baseline, finding.progress.empty() ? low : finding.progress[0].cost);
  const auto y = [&](double cost) {
    return kTop + (kHeight * (high - cost) / std::max(high - low, 1e-9));
  };
  std::string path;
  for (const BestCandidates::Point& point : finding.progress) {
    const double x = kLeft + (kWidth * point.seconds / std::max(finding.seconds, 1e-9));
    path += path.empty() ? absl::StrFormat("M%.1f %.1f", x, y(point.cost))
                         : absl::StrFormat("H%.1f V%.1f", x, y(point.cost));
  }
  return absl::StrFormat(
      R"(<svg viewBox="0 0 760 240" role="img" aria-label="The best cost over time">
<path d="M70 20 V205 H630" fill="none" stroke="#999"/>
<path d="M70 %.1f H630" stroke="#c33" stroke-dasharray="4"/><text x="635" y="%.1f" fill="#c33">%s</text>
<path d="%s H630" fill="none" stroke="#26a" stroke-width="2"/>
<text x="64" y="24" text-anchor="end">%.6g</text><text x="64" y="204" text-anchor="end">%.6g</text>
<text x="70" y="222">0 s</text><text x="630" y="222" text-anchor="end">%.1f s</text>
<text x="350" y="222" text-anchor="middle">%s</text></svg>
)",
      y(finding.baseline), y(finding.baseline) + 4, Escaped(goal.hints.rival()), path, high, low,
      finding.seconds, Escaped(goal.hints.cost()));
}

std::string Table(const Goal& goal, const Finding& finding) {
  if (finding.functions.empty()) return "";
  std::string rows = absl::StrFormat(
      "<p>Functions that changed, in %s:</p>\n<table><tr><th>function<th>before<th>after<th>what "
      "moved most\n",
      Escaped(goal.hints.function_unit()));
  for (const FunctionChange& change : finding.functions) {
    absl::StrAppendFormat(&rows, "<tr><td>%s<td>%g<td>%g<td>%s\n", Escaped(change.name),
                          change.before, change.after, Escaped(change.detail));
  }
  return rows + "</table>\n";
}

}  // namespace

std::string AsHtml(const Goal& goal, const std::vector<Finding>& findings) {
  std::string page = kHead;
  if (findings.size() > 1) page += "<p>" + Escaped(Summary(goal, findings)) + "</p>\n";
  for (const Finding& finding : findings) {
    const std::string text = AsText(goal, finding).substr(finding.program.label.size() + 1);
    absl::StrAppendFormat(&page, "<h2>%s</h2>\n%s<pre>%s</pre>\n%s", Escaped(finding.program.label),
                          Plot(goal, finding), Escaped(text), Table(goal, finding));
  }
  return page + "</html>\n";
}

}  // namespace optgym::search
