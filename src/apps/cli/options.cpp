// The command options. Its text is Markdown, and is also the manual's page.
#include "commands.hpp"

namespace lacuna::apps {

static std::string table_row(const OptionInfo& option) {
  return "| `" + option.name + "` | " + option.values + " | " + option.by_default + " | " + option.help + " |\n";
}

Report run_options() {
  Report report;
  std::string text;
  const auto methods = list_methods();
  for (std::size_t k = 0; k < methods.size(); ++k) {
    const MethodInfo& method = methods[k];
    const std::string role = std::string(to_string(method.role)) + 's';
    const std::string place = role + '.' + method.name;
    report.add(place + ".help", method.help);
    if (!method.alias.empty()) report.add(place + ".alias", method.alias);
    if (k == 0 || methods[k - 1].role != method.role)
      text += (k == 0 ? "## Types of " : "\n## Types of ") + role + '\n';
    text += "\n**`" + method.name + "`**" + (method.alias.empty() ? "" : " or `" + method.alias + '`') + ": " +
            method.help + '\n';

    const bool repeats = k > 0 && !method.options.empty() && methods[k - 1].options == method.options;
    const bool shown = !repeats && !method.options.empty();
    if (repeats) text += "\nIt has the options above.\n";
    if (shown) text += "\n| Option | Values | Default | Meaning |\n| --- | --- | --- | --- |\n";
    for (const OptionInfo& option : method.options) {
      const std::string field = place + ".options." + option.name;
      report.add(field + ".values", option.values);
      report.add(field + ".default", option.by_default);
      report.add(field + ".help", option.help);
      if (shown) text += table_row(option);
    }
  }
  report.set_text(text);
  return report;
}

}  // namespace lacuna::apps
