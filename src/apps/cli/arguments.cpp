#include "arguments.hpp"

#include <lacuna/config.hpp>
#include <lacuna/error.hpp>

#include <CLI/CLI.hpp>

namespace lacuna::apps {
namespace {

void add_conversion_options(CLI::App* parser, ConversionOptions& options) {
  parser->add_option("--padding-limit", options.padding_limit,
                     "The most bytes of a format, as a multiple of CSR's; by default 8, or 64 MiB if that is more");
  parser->add_option("--block-size", options.block_size,
                     "The edge of a block where bsr is asked for; by default the best from 2 to 6");
}

void add_promise(CLI::App* parser, bool& fixed_values) {
  parser->add_flag("--fixed-values", fixed_values, "Promise the plan that the values do not change under it");
}

void add_plan_options(CLI::App* parser, SpmvOptions& options) {
  add_promise(parser, options.fixed_values);
  parser->add_option("--expected-products", options.expected_products, "How many products must repay a conversion")
      ->capture_default_str();
  parser->add_option("--max-extra-bytes", options.max_extra_bytes, "The most memory to hold beside the matrix");
  parser->add_flag("--tune", options.tune, "Time every format that fits, in place of the rules");
}

CLI::Option* add_file(CLI::App* parser, const char* name, std::optional<std::string>& path, const char* what) {
  return parser
      ->add_option_function<std::string>(
          name, [&path](const std::string& given) { path = given; }, what)
      ->type_name("FILE");
}

/// `names` are in the order of the values of `Choice`.
template <class Choice, class Value>
CLI::Option* add_choice(CLI::App* parser, const char* name, Value& value, const std::vector<std::string>& names,
                        const char* what) {
  const auto choose = [&value, names](const std::string& given) {
    value = static_cast<Choice>(std::ranges::find(names, given) - names.begin());
  };
  return parser->add_option_function<std::string>(name, choose, what)->check(CLI::IsMember(names));
}

/// A choice that shows its default, and takes `auto` for `automatic`.
template <class Enumeration>
void add_enumeration(CLI::App* parser, const char* name, Enumeration& value, const std::vector<std::string>& names,
                     const char* what) {
  add_choice<Enumeration>(parser, name, value, names, what)
      ->transform([](const std::string& given) { return given == "auto" ? "automatic" : given; })
      ->default_str(names.at(static_cast<std::size_t>(value)));
}

/// An option whose names the library knows, and refuses in its own words.
template <class Value, class Parse>
CLI::Option* add_parsed(CLI::App* parser, const char* name, Value& value, Parse parse, const char* what) {
  const auto choose = [&value, parse](const std::string& given) { value = parse(given); };
  return parser->add_option_function<std::string>(name, choose, what);
}

/// `suffix` ends the names of the flags, and `object` their descriptions.
void add_operation_flags(CLI::App* parser, Operation& operation, const std::string& verb,
                         const std::string& suffix = "", const std::string& object = "") {
  CLI::Option* const transpose = parser->add_flag_callback(
      "--transpose" + suffix, [&operation] { operation = Operation::transpose; }, verb + " the transpose" + object);
  parser
      ->add_flag_callback(
          "--conjugate-transpose" + suffix, [&operation] { operation = Operation::conjugate_transpose; },
          verb + " the conjugate transpose" + object)
      ->excludes(transpose);
}

void add_transfer(CLI::App* parser, distributed::Transfer& transfer) {
  add_enumeration(parser, "--transfer", transfer, {"automatic", "direct", "staged"},
                  "On several ranks: whether MPI is given device memory, or a copy on the host");
}

void add_spgemm_options(CLI::App* parser, Arguments& arguments) {
  SpgemmOptions& options = arguments.product;
  add_file(parser, "second-matrix", arguments.second_matrix, "The matrix B; A by default")->type_name("TEXT");
  add_file(parser, "-o,--output", arguments.output, "Where to write C; .gz compresses, - is standard output");
  add_operation_flags(parser, options.operation_a, "Take", "-a", " of A");
  add_operation_flags(parser, options.operation_b, "Take", "-b", " of B");
  add_file(parser, "--mask", arguments.mask, "Compute only the positions that this matrix stores")->type_name("MATRIX");
  parser->add_flag("--drop-zeros", options.drop_zeros, "Leave out the entries that are exactly zero");
  parser->add_option("--drop-below", options.drop_below, "Leave out the entries of smaller magnitude than this");
  parser->add_option("--max-extra-bytes", options.max_extra_bytes, "The most memory to hold beside A, B and C");
  add_parsed(parser, "--variant", options.variant, parse_spgemm_variant,
             "automatic (the default), merge, hash, bitmap, dense, recorded or listed")
      ->type_name("VARIANT");
  parser->add_flag("--plan", arguments.with_plan, "Also build a plan, describe it and time its repeat");
}

void add_system_files(CLI::App* parser, Arguments& arguments) {
  add_file(parser, "--b", arguments.b,
           "The vector b, as a Matrix Market array or one number a line; all ones by default");
  add_file(parser, "-o,--output", arguments.output, "Where to write x; .gz compresses, - is standard output");
}

template <class Options>
void add_sweep_basics(CLI::App* parser, Arguments& arguments, Options& options) {
  add_system_files(parser, arguments);
  add_parsed(parser, "--variant", options.variant, parse_sweep_variant,
             "automatic (the default), polled, pipelined, tiled, row_blocks or by_level")
      ->type_name("VARIANT");
  add_promise(parser, options.fixed_values);
}

void add_symgs_options(CLI::App* parser, Arguments& arguments) {
  GaussSeidelOptions& options = arguments.sweeps;
  add_sweep_basics(parser, arguments, options);
  add_file(parser, "--x", arguments.x, "The guess; zeros by default");
  parser->add_option("--sweeps", options.sweeps, "How many")->capture_default_str();
  add_enumeration(parser, "--order", options.order, {"natural", "multicolor"},
                  "In which a forward sweep takes the rows");
  add_enumeration(parser, "--direction", options.direction, {"forward", "backward", "symmetric"}, "Of each sweep");
  parser->add_option("--relaxation", options.relaxation, "The factor of SOR, above 0 and below 2")
      ->capture_default_str();
  parser->add_flag("--in-place", arguments.in_place,
                   "b and x are one vector, given by --b or --x; all ones by default");
}

void add_trsv_options(CLI::App* parser, Arguments& arguments) {
  TriangularOptions& options = arguments.triangular;
  add_sweep_basics(parser, arguments, options);
  CLI::Option* const lower = parser->add_flag_callback(
      "--lower", [&options] { options.triangle = Triangle::lower; }, "Use the lower triangle of A");
  parser
      ->add_flag_callback(
          "--upper", [&options] { options.triangle = Triangle::upper; }, "Use the upper triangle of A")
      ->excludes(lower);
  parser->add_flag_callback(
      "--unit-diagonal", [&options] { options.diagonal = Diagonal::unit; }, "Take the diagonal to be ones");
  add_operation_flags(parser, options.operation, "Solve with");
}

/// A flag that is short for `--set PATH=VALUE`. Its help and its range are those of the option in the registry.
void add_shorthand(CLI::App* parser, SolveArguments& solve, const std::string& flag, const std::string& key,
                   const std::string& owner = "") {
  const auto methods = list_methods();
  const auto& options = std::ranges::find(methods, owner.empty() ? "gmres" : owner, &MethodInfo::name)->options;
  const OptionInfo& option = *std::ranges::find(options, key, &OptionInfo::name);
  const std::string path = owner.empty() ? key : "preconditioner." + key;
  const auto note = [=, &solve](const std::string& value) {
    try {
      validate(Config().set("preconditioner", owner.empty() ? "none" : owner).set(path, value));
    } catch (const ArgumentError& error) {
      throw ArgumentError(flag + ": " + error.what());
    }
    solve.flags.emplace_back(path, value);
  };
  parser->add_option_function<std::string>(flag, note, path + ": " + option.help)
      ->type_name("VALUE")
      ->default_str(option.by_default);
}

void add_solve_options(CLI::App* parser, Arguments& arguments) {
  SolveArguments& solve = arguments.solve;
  add_system_files(parser, arguments);
  add_file(parser, "--x", arguments.x, "The guess; zeros by default");
  add_file(parser, "--null-space", arguments.null_space,
           "Columns that a singular A annihilates; the constant vector is found without this");
  auto* const near_null =
      add_file(parser, "--near-null", arguments.near_null, "Columns for multigrid to represent, such as rigid motions");
  add_file(parser, "--coordinates", arguments.coordinates,
           "A row for each node of an elastic body, from which its rigid motions are made")
      ->excludes(near_null);
  add_file(parser, "--fields", arguments.fields,
           "The field of each row, from 0, for schur; by default the zeros on the diagonal tell");
  add_transfer(parser, arguments.transfer);
  add_file(parser, "--config", solve.file,
           "A configuration in JSON; 'lacuna options' lists the methods and their options");
  parser->add_option("--set", solve.assignments, "Change it, as in preconditioner.sweeps=3; may be repeated")
      ->type_name("PATH=VALUE")
      ->allow_extra_args(false);
  std::vector<std::string> names[2];
  for (const MethodInfo& method : list_methods()) {
    if (method.role == MethodRole::smoother) continue;
    for (const std::string& name : {method.name, method.alias}) {
      if (!name.empty()) names[static_cast<int>(method.role)].push_back(name);
    }
  }
  add_file(parser, "--solver", solve.method, "By default chosen from the matrix")
      ->type_name("")
      ->check(CLI::IsMember(names[0]));
  add_file(parser, "--precond", solve.preconditioner, "By default chosen from the matrix")
      ->type_name("")
      ->check(CLI::IsMember(names[1]));
  add_shorthand(parser, solve, "--rtol", "relative_tolerance");
  add_shorthand(parser, solve, "--atol", "absolute_tolerance");
  add_shorthand(parser, solve, "--max-iterations", "max_iterations");
  add_shorthand(parser, solve, "--restart", "restart");
  add_shorthand(parser, solve, "--order", "order", "gauss_seidel");
  add_shorthand(parser, solve, "--shift", "shift", "ilu0");
  add_shorthand(parser, solve, "--relative-shift", "relative_shift", "ilu0");
  add_shorthand(parser, solve, "--degree", "degree", "chebyshev");
  add_shorthand(parser, solve, "--smoother", "smoother", "multigrid");
  add_shorthand(parser, solve, "--cycle", "cycle", "multigrid");
  add_shorthand(parser, solve, "--unknowns-per-node", "unknowns_per_node", "multigrid");
}

void check_files(const Arguments& arguments) {
  if (arguments.json && arguments.writes_to_standard_output()) {
    throw ArgumentError("--json and a file named - cannot share standard output");
  }
  const char* reader = nullptr;
  for (const auto& [name, path] : arguments.inputs()) {
    if (path != "-") continue;
    if (reader != nullptr) throw ArgumentError(std::string(reader) + " and " + name + " cannot share standard input");
    reader = name;
  }
  if (arguments.in_place && arguments.x && arguments.b) {
    throw ArgumentError("--in-place has one vector; give --b or --x, not both");
  }
}

}  // namespace

Config SolveArguments::load() const {
  Config tree = file ? Config::read(*file) : Config();
  if (method) tree.set("type", *method);
  if (preconditioner) {
    validate(tree);
    // The file's options stay if they suit the new type, as they do if it is the same.
    try {
      validate(tree.set("preconditioner.type", *preconditioner));
    } catch (const ArgumentError&) {
      tree.set("preconditioner", *preconditioner);
    }
  }
  for (const std::string& assignment : assignments) tree.set(assignment);
  for (const auto& [path, value] : flags) {
    if (has_option(tree, path)) tree.set(path, value);
  }
  validate(tree);
  return tree;
}

std::optional<Arguments> parse_arguments(int argc, char** argv) {
  Arguments arguments;

  CLI::App app("Sparse linear algebra on the GPU and the CPU.", "lacuna");
  app.set_version_flag("--version", "lacuna " LACUNA_VERSION_STRING);
  app.require_subcommand(0, 1);
  app.footer(
      "A matrix is a Matrix Market or PETSc binary file (plain or gzip), - for standard input, or gen:FAMILY:SIZE\n"
      "with a FAMILY of stencil7, stencil27, fem3, mesh, rmat, chains, circuit, poisson7 or poisson27.\n"
      "Under mpirun or srun, spmv and solve spread the rows over the ranks.\n"
      "Exit status: 0 done, 1 a failed --check, 2 bad input or usage, 3 not converged or overflowed.");

  const auto add_bare_command = [&](Command command, const char* name, const char* description) {
    CLI::App* const parser = app.add_subcommand(name, description);
    parser->callback([&arguments, command] { arguments.command = command; });
    parser->add_flag("--json", arguments.json, "Print one JSON object");
    add_choice<bool>(parser, "--space", arguments.on_host, {"device", "host"},
                     "Where to compute; without a GPU, the device is the host")
        ->default_str("device");
    return parser;
  };
  const auto add_command = [&](Command command, const char* name, const char* description) {
    CLI::App* const parser = add_bare_command(command, name, description);
    parser->add_option("matrix", arguments.matrix, "The matrix A")->required();
    add_choice<FileSymmetry>(parser, "--symmetry", arguments.symmetry, {"general", "symmetric"},
                             "For a file with no banner: take the entries as they are, or mirror them");
    parser->add_flag("--check", arguments.check, "Compare with a sequential reference on the CPU");
    add_choice<bool>(parser, "--precision", arguments.single_precision, {"double", "float"},
                     "The precision of real numbers and of the parts of complex ones")
        ->default_str("double");
    return parser;
  };

  CLI::App* const info = add_command(Command::info, "info", "Describe a matrix");
  add_file(info, "--spy", arguments.spy, "Draw where the entries lie, as SVG");
  add_conversion_options(info, arguments.plan.conversion);
  add_plan_options(info, arguments.plan);

  CLI::App* const convert = add_command(
      Command::convert, "convert", "Write a matrix as general coordinate Matrix Market, or to NAME.petsc for PETSc");
  add_file(convert, "-o,--output", arguments.output, "Where to write; .gz compresses, - is standard output")
      ->required();
  add_parsed(convert, "--via", arguments.via, parse_format, "Convert to this format and back first")
      ->check(CLI::IsMember({"csr", "coo", "ell", "dia", "sell", "hyb", "bsr"}));
  add_conversion_options(convert, arguments.plan.conversion);

  CLI::App* const spmv = add_command(Command::spmv, "spmv", "Compute y = A x");
  add_file(spmv, "--x", arguments.x,
           "The vector x, as a Matrix Market array or one number a line; all ones by default");
  add_file(spmv, "-o,--output", arguments.output, "Where to write y; .gz compresses, - is standard output");
  add_parsed(spmv, "--format", arguments.plan.format, parse_format,
             "auto (the default), csr, coo, ell, dia, sell, hyb, bsr, short_csr, sliced_dia or row_patterns")
      ->type_name("FORMAT");
  add_operation_flags(spmv, arguments.plan.operation, "Multiply by");
  add_conversion_options(spmv, arguments.plan.conversion);
  add_plan_options(spmv, arguments.plan);
  add_transfer(spmv, arguments.transfer);

  add_spgemm_options(add_command(Command::spgemm, "spgemm", "Compute C = A B for sparse A and B"), arguments);
  add_symgs_options(add_command(Command::symgs, "symgs", "Make Gauss-Seidel sweeps for A x = b"), arguments);
  CLI::App* const trsv = add_command(Command::trsv, "trsv", "Solve T x = b, where T is a triangle of A");
  add_trsv_options(trsv, arguments);
  add_solve_options(add_command(Command::solve, "solve", "Solve A x = b, for each column of b"), arguments);
  add_bare_command(Command::options, "options", "List every solver, preconditioner and smoother, with its options");
  add_file(add_bare_command(Command::topology, "topology", "Describe the machine, and where the threads run"),
           "--input", arguments.topology,
           "Describe another: XML from lstopo, or a text such as 'package:2 core:8 pu:2'");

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
    throw ArgumentError("the command must be info, convert, spmv, spgemm, symgs, trsv, solve, options or topology" +
                        given + "; --help shows the usage");
  }
  if (trsv->parsed() && trsv->count("--lower") + trsv->count("--upper") == 0) {
    throw ArgumentError("trsv needs --lower or --upper");
  }
  if (trsv->parsed() && !arguments.symmetry) arguments.symmetry = FileSymmetry::general;
  check_files(arguments);
  return arguments;
}

}  // namespace lacuna::apps
