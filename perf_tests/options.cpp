#include "options.hpp"

#include "matrix_files.hpp"

#include <lacuna/error.hpp>

#include <benchmark/benchmark.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>

namespace lacuna::perf {
namespace {

std::string sized(const std::string& family, double size) {
  return "gen:" + family + ':' + std::to_string(std::max(1LL, std::llround(size)));
}

/// Google Benchmark's own flag is among `flags`, and names the partial output if there is an output.
void protect_inputs(const Options& options, std::vector<std::string> inputs, const std::vector<std::string>& flags) {
  constexpr std::string_view prefix = "--benchmark_out=";
  std::vector<std::string> outputs = {options.output};
  for (const std::string& flag : flags) {
    if (flag.starts_with(prefix)) outputs.push_back(flag.substr(prefix.size()));
  }
  inputs.insert(inputs.end(), options.matrices.begin(), options.matrices.end());
  for (const std::string& folder : {options.public_folder, options.engineering_folder}) {
    std::ranges::move(matrix_files(folder), std::back_inserter(inputs));
  }
  for (const std::string& output : outputs) {
    for (const std::string& input : inputs) {
      if (std::error_code missing; std::filesystem::equivalent(input == "-" ? "/dev/stdin" : input, output, missing)) {
        throw ArgumentError(output +
                            ": the output is the same file as a --matrix or another input, which it would overwrite");
      }
    }
  }
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv, int rank, int ranks, int& status) {
  Options options;
  std::string space = "device";
  std::string precision = "double";
  std::string layout = "columns";
  std::string transfer = "automatic";
  bool unsymmetric = false;
  double fraction = 1;
  CLI::App app("Times Lacuna beside its peers. Google Benchmark's --benchmark_* flags apply too.");
  app.footer("Under mpirun or srun, it times the distributed product and CG instead.");
  app.allow_extras();
  app.add_option("-o,--output", options.output, "Write the results, the machine, the binding and the build as JSON");
  app.add_option("--transfer", transfer, "On several ranks: whether MPI is given device memory, or a copy on the host")
      ->check(CLI::IsMember({"automatic", "direct", "staged"}));
  app.add_option("--space", space, "Where to run")->check(CLI::IsMember({"device", "host"}));
  app.add_option("--precision", precision, "Of the matrix and the vectors")->check(CLI::IsMember({"double", "float"}));
  app.add_option("--vectors", options.vectors, "Multiply this many vectors at once")->check(CLI::Range(1, 1024));
  app.add_option("--layout", layout, "Store several vectors by columns or by rows")
      ->check(CLI::IsMember({"columns", "rows"}));
  CLI::Option* const matrix =
      app.add_option("--matrix", options.matrices, "Files, or generators such as gen:mesh:100, in place of the suite");
  app.add_option("--public", options.public_folder,
                 "Also time the kernels on this folder's matrices, at their own size and repeated along the diagonal")
      ->check(CLI::ExistingDirectory);
  app.add_option("--engineering", options.engineering_folder,
                 "Also time the kernels on the systems that engineering.py --benchmark has written to this folder")
      ->check(CLI::ExistingDirectory);
  app.add_flag("--unsymmetric", unsymmetric, "Give the suite unsymmetric values")->excludes(matrix);
  app.add_option("--fraction", fraction, "Run the suite at about this share of its size")
      ->check(CLI::Range(1e-6, 16.0))
      ->excludes(matrix);
  app.add_option("--repeat-to", options.repeat_to, "Repeat each matrix along the diagonal to about this many entries")
      ->check(CLI::Range(std::int64_t{0}, std::int64_t{INT32_MAX}));
  std::string config;
  std::vector<std::string> assignments;
  app.add_option("--config", config, "Time only the solve that this JSON file describes, as lacuna solve takes it");
  app.add_option("--set", assignments, "The same, or a change to that file, such as preconditioner.sweeps=3")
      ->allow_extra_args(false);
  app.add_option("--near-null", options.near_null, "For that solve: a file of columns for multigrid to represent");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    status = app.exit(error) == 0 ? 0 : 2;
    return std::nullopt;
  }
  if (!config.empty() || !assignments.empty() || !options.near_null.empty()) {
    options.config = config.empty() ? Config() : Config::read(config);
    for (const std::string& assignment : assignments) options.config->set(assignment);
    validate(*options.config);
    if (precision == "float" || options.vectors > 1)
      throw ArgumentError("a configured solve takes neither --precision float nor --vectors");
  }
  options.on_host = space == "host";
  options.single_precision = precision == "float";
  if (transfer != "automatic")
    options.transfer = transfer == "direct" ? distributed::Transfer::direct : distributed::Transfer::staged;
  options.by_rows = layout == "rows";
  options.sweep_matrices = options.product_matrices = options.multigrid_matrices = options.matrices;
  if (options.matrices.empty()) {
    const auto cube = [&](const char* family, int edge) { return sized(family, edge * std::cbrt(fraction)); };
    const auto list = [&](const char* family, int rows) { return sized(family, rows * fraction); };
    const auto rmat = [&](int scale, const char* edges) { return sized("rmat", scale + std::log2(fraction)) + edges; };
    options.matrices = {cube("stencil7", 200), cube("stencil27", 128),   cube("fem3", 64),        cube("mesh", 150),
                        rmat(21, ":16"),       list("chains", 16000000), list("circuit", 5000000)};
    options.product_matrices = {cube("stencil7", 128), cube("stencil27", 80), cube("fem3", 32),
                                cube("mesh", 100),     rmat(15, ":8"),        list("chains", 8000000)};
    options.multigrid_matrices = {cube("poisson7", 32), cube("poisson7", 100), cube("poisson7", 256),
                                  cube("poisson27", 128)};
    for (auto* const suite : {&options.matrices, &options.product_matrices}) {
      for (std::string& name : *suite) name += unsymmetric ? ":unsymmetric" : "";
    }
    // Nearly every row of circuit needs the one before, so each implementation would take a GPU many seconds.
    options.sweep_matrices.assign(options.matrices.begin(), options.matrices.end() - (options.on_host ? 0 : 1));
  }

  // The defaults come first, so that the caller's flags win. Google Benchmark keeps a pointer to the program's name.
  std::vector<std::string> flags = {"--benchmark_repetitions=7", "--benchmark_min_time=0.05",
                                    "--benchmark_display_aggregates_only=true"};
  for (const std::string& flag : app.remaining()) flags.push_back(flag);
  if (!options.output.empty()) {
    flags.insert(flags.end(), {"--benchmark_out=" + options.partial_output(), "--benchmark_out_format=json"});
  }
  protect_inputs(options, {config, options.near_null}, flags);
  if (rank > 0) flags.emplace_back("--benchmark_out=");
  // Each rank would shuffle the benchmarks in its own way.
  if (ranks > 1) flags.emplace_back("--benchmark_enable_random_interleaving=false");
  std::vector<char*> pointers = {argv[0]};
  for (std::string& flag : flags) pointers.push_back(flag.data());
  auto count = static_cast<int>(pointers.size());
  benchmark::Initialize(&count, pointers.data());
  if (benchmark::ReportUnrecognizedArguments(count, pointers.data())) {
    status = 2;
    return std::nullopt;
  }
  return options;
}

}  // namespace lacuna::perf
