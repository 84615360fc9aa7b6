#include "arguments.hpp"

#include <lacuna/config.hpp>
#include <lacuna/error.hpp>

#include <CLI/CLI.hpp>

namespace lacuna::cli {
namespace {

void add_conversion_options(CLI::App* parser, ConversionOptions& options) {
  parser->add_option("--padding-limit", options.padding_limit,
                     "The most bytes of a format, as a multiple of CSR's; by default 8, or 64 MiB if that is more");
  parser->add_option("--block-size", options.block_size,
                     "The edge of a block where bsr is asked for; by default the best from 2 to 6");
}

void add_plan_options(CLI::App* parser, SpmvOptions& options) {
  parser->add_option("--expected-products", options.expected_products, "How many products must repay a conversion")
      ->capture_default_str();
  parser->add_option("--max-extra-bytes", options.max_extra_bytes, "The most memory to hold beside the matrix");
  parser->add_flag("--tune", options.tune, "Time every format that fits, in place of the rules");
}

}  // namespace

std::optional<Arguments> parse_arguments(int argc, char** argv) {
  Arguments arguments;
  std::string space = "device";
  std::string precision = "double";

  CLI::App app("Sparse linear algebra on the GPU and the CPU.", "lacuna");
  app.set_version_flag("--version", "lacuna " LACUNA_VERSION_STRING);
  app.require_subcommand(0, 1);
  app.footer(
      "A matrix is a Matrix Market file (plain or gzip), - for standard input, or gen:FAMILY:SIZE with a FAMILY of\n"
      "stencil7, stencil27, fem3, mesh, rmat, chains or circuit.\n"
      "Exit status: 0 done, 1 a failed --check, 2 bad input or usage.");

  const auto add_command = [&](Command command, const char* name, const char* description) {
    CLI::App* const parser = app.add_subcommand(name, description);
    parser->callback([&arguments, command] { arguments.command = command; });
    parser->add_option("matrix", arguments.matrix, "The matrix A")->required();
    parser->add_flag("--json", arguments.json, "Print one JSON object");
    parser->add_flag("--check", arguments.check, "Compare with a sequential reference on the CPU");
    parser->add_option("--space", space, "Where to compute; without a GPU, the device is the host")
        ->check(CLI::IsMember({"device", "host"}))
        ->capture_default_str();
    parser->add_option("--precision", precision, "The precision of real numbers and of the parts of complex ones")
        ->check(CLI::IsMember({"double", "float"}))
        ->capture_default_str();
    return parser;
  };
  const auto add_file = [](CLI::App* parser, const char* name, std::optional<std::string>& path, const char* what) {
    return parser
        ->add_option_function<std::string>(
            name, [&path](const std::string& given) { path = given; }, what)
        ->type_name("FILE");
  };

  CLI::App* const info = add_command(Command::info, "info", "Describe a matrix");
  add_file(info, "--spy", arguments.spy, "Draw where the entries lie, as SVG");
  add_conversion_options(info, arguments.plan.conversion);
  add_plan_options(info, arguments.plan);

  CLI::App* const convert =
      add_command(Command::convert, "convert", "Write a matrix as general coordinate Matrix Market");
  add_file(convert, "-o,--output", arguments.output, "Where to write; .gz compresses, - is standard output")
      ->required();
  convert
      ->add_option_function<std::string>(
          "--via", [&](const std::string& name) { arguments.via = parse_format(name); },
          "Convert to this format and back first")
      ->check(CLI::IsMember({"csr", "coo", "ell", "dia", "sell", "hyb", "bsr"}));
  add_conversion_options(convert, arguments.plan.conversion);

  CLI::App* const spmv = add_command(Command::spmv, "spmv", "Compute y = A x");
  add_file(spmv, "--x", arguments.x,
           "The vector x, as a Matrix Market array or one number a line; all ones by default");
  add_file(spmv, "-o,--output", arguments.output, "Where to write y; .gz compresses, - is standard output");
  spmv->add_option_function<std::string>(
          "--format", [&](const std::string& name) { arguments.plan.format = parse_format(name); },
          "auto (the default), csr, coo, ell, dia, sell, hyb, bsr, short_csr or sliced_dia")
      ->type_name("FORMAT");
  CLI::Option* const transpose = spmv->add_flag_callback(
      "--transpose", [&] { arguments.plan.operation = Operation::transpose; }, "Multiply by the transpose of A");
  spmv->add_flag_callback(
          "--conjugate-transpose", [&] { arguments.plan.operation = Operation::conjugate_transpose; },
          "Multiply by the conjugate transpose of A")
      ->excludes(transpose);
  add_conversion_options(spmv, arguments.plan.conversion);
  add_plan_options(spmv, arguments.plan);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    if (!app.get_subcommands().empty()) throw ArgumentError(std::string(error.what()) + "; --help shows the usage");
  }
  if (app.get_subcommands().empty()) {
    const std::string given = argc > 1 ? std::string(", not '") + argv[1] + '\'' : "";
    throw ArgumentError("the command must be info, convert or spmv" + given + "; --help shows the usage");
  }
  if (arguments.json && arguments.writes_to_standard_output()) {
    throw ArgumentError("--json and a file named - cannot share standard output");
  }
  if (arguments.matrix == "-" && arguments.x == "-")
    throw ArgumentError("the matrix and --x cannot share standard input");
  arguments.on_host = space == "host";
  arguments.single_precision = precision == "float";
  return arguments;
}

}  // namespace lacuna::cli
