// Configuration trees and the declarations of options.
#include <lacuna/error.hpp>
#include <lacuna/multigrid_options.hpp>
#include <lacuna/preconditioner_options.hpp>
#include <lacuna/solver_config.hpp>
#include <lacuna/solver_options.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace lacuna::test {

/// Stands for a member of any type.
struct AnyMember {
  template <class Value>
  operator Value() const;
};

namespace {

/// The message with which the text is refused, or nothing.
std::string refusal_of(const std::string& text) {
  try {
    validate(Config(text));
  } catch (const ArgumentError& error) {
    return error.what();
  }
  return {};
}

TEST(Configs, WithAHugeNumberOfValuesAreRefusedBeforeTheyAreRead) {
  std::string keys = "{";
  std::string objects = R"({"a": [)";
  for (int i = 0; i < 100000; ++i) {
    keys += '"' + std::to_string(i) + "\":0,";
    objects += "{},";
  }
  EXPECT_EQ(refusal_of(keys + R"("a":0})"), "config: the tree has over 4096 values");
  EXPECT_EQ(refusal_of(objects + "{}]}"), "config: the tree has over 4096 values");
}

TEST(Configs, TakeABareNameForATreeWithThatType) {
  EXPECT_EQ(Config("gmres"), Config(R"({"type": "gmres"})"));
  EXPECT_EQ(Config(" \"gmres\"\r\n"), Config(KrylovMethod::gmres));
  EXPECT_EQ(Config("").type(), "automatic");
  EXPECT_EQ(Config(R"({"preconditioner": "jacobi"})").get("preconditioner.type"), "jacobi");
  EXPECT_EQ(Config("\xEF\xBB\xBF{ // A comment.\n\"restart\": 5}").get("restart"), "5");
}

TEST(Configs, GrowAlongThePathThatIsSet) {
  Config tree = R"({"preconditioner": "multigrid"})";
  tree.set("preconditioner.smoother.degree=3").set("preconditioner.aggressive", false).set("relative_tolerance", ".5");
  EXPECT_EQ(
      tree.to_json(),
      R"({"version":1,"preconditioner":{"type":"multigrid","smoother":{"degree":3},"aggressive":false},"relative_tolerance":0.5})");
  EXPECT_EQ(Config().set(" restart = +3 "), Config().set("restart", "3.0"));
  EXPECT_EQ(tree.get("preconditioner.cycle"), std::nullopt);
  EXPECT_EQ(Config(tree.to_json()), tree);
  EXPECT_TRUE(has_option(tree, "preconditioner.smoother.eigenvalue_ratio"));
  EXPECT_FALSE(has_option(tree, "preconditioner.degree"));

  const Config before = tree;
  for (const char* const bad : {"restart", "=1", "a..b=1", "relative_tolerance.x=1", "restart={", "version=2"}) {
    EXPECT_THROW(tree.set(bad), ArgumentError) << bad;
  }
  EXPECT_THROW(tree.set("restart", NAN), ArgumentError);
  EXPECT_EQ(tree, before);
}

TEST(Configs, KeepEveryBitOfANumber) {
  std::mt19937_64 random(1);
  for (int k = 0; k < 500; ++k) {
    const double number = std::ldexp(static_cast<double>(random() >> 11U), static_cast<int>(random() % 1900) - 1000);
    EXPECT_EQ(std::stod(Config(Config().set("shift", number).to_json()).get("shift").value()), number);
  }
}

TEST(Configs, OfVersionOneStayValid) {
  EXPECT_EQ(refusal_of(R"({"version": 1, "type": "gmres", "relative_tolerance": 1e-10, "absolute_tolerance": 0.0,
      "max_iterations": 2e4, "restart": 30, "preconditioner": {"type": "multigrid", "sweeps": null, "cycle": "w",
      "smoother": {"type": "gauss_seidel", "order": "multicolor", "direction": "symmetric", "sweeps": 1,
                   "relaxation": 1.0, "variant": "automatic", "fixed_values": false},
      "unknowns_per_node": 3, "strength_threshold": 0.5, "aggressive": false, "coarse_rows": 300, "max_levels": 20,
      "fixed_values": false}})"),
            "");
}

TEST(Configs, NameThePathOfWhatIsWrong) {
  const std::pair<std::string, std::string> cases[] = {
      {R"({"tolerance": 1})", "tolerance is no option of automatic, which takes relative_tolerance, "},
      {R"({"preconditioner": {"type": "jacobi", "sweeps": 2}})", "preconditioner.sweeps is no option of jacobi"},
      {R"({"preconditioner": {"degree": 2}})", "preconditioner.degree is no option of automatic"},
      {R"({"preconditioner": {"sweeps": 0}})", "preconditioner.sweeps is 0 but must be an integer of at least 1"},
      {R"({"restart": 2.5})", "restart is 2.5 but must be an integer"},
      {R"({"restart": 1e10})", "restart is 10000000000.0 but must be an integer of at least 1, below 2^31"},
      {R"({"restart": "3"})", "restart is \"3\" but"},
      {R"({"restart": null})", "restart is null but"},
      {R"({"preconditioner": {"aggressive": 1}})", "preconditioner.aggressive is 1 but must be true or false"},
      {R"({"preconditioner": {"cycle": "f"}})", "preconditioner.cycle is \"f\" but must be v or w"},
      {R"({"preconditioner": {"type": "sgs", "relaxation": 2}})", "above 0 and below 2"},
      {R"({"preconditioner": {"smoother": {"degree": 0}}})", "preconditioner.smoother.degree is 0"},
      {R"({"preconditioner": {"smoother": "none"}})", "preconditioner.smoother.type is 'none' but must be a smoother"},
      {R"({"preconditioner": ["jacobi"]})", "preconditioner is [\"jacobi\"] but must be a preconditioner"},
      {R"({"preconditioner": "ilu"})", "preconditioner.type is 'ilu' but"},
      {"multigrid", "type is 'multigrid' but must be a solver"},
      {R"({"type": 3})", "type is '3' but"},
      {R"({"version": 2})", "version is '2', but this Lacuna reads version 1"},
      {R"({"restart": 1, "restart": 2})", "'restart' is given twice"},
      {"{\n\"restart\": 1,\n}", "line 3"},
      {"[]", "neither a tree nor"},
      {std::string(100000, '['), "levels deep"},
      {R"({"a\nb": 1})", "a?b is no option"}};
  for (const auto& [text, cause] : cases)
    EXPECT_NE(refusal_of(text).find(cause), std::string::npos) << refusal_of(text);
}

template <class Struct, class... Members>
constexpr std::size_t count_members() {
  if constexpr (requires { Struct{Members()..., {}}; }) {
    return count_members<Struct, Members..., AnyMember>();
  } else {
    return sizeof...(Members);
  }
}

template <class Struct>
std::size_t undeclared_members() {
  return count_members<Struct>() - Struct().declared().size();
}

TEST(Options, DeclareEveryMemberButTheMonitor) {
  EXPECT_EQ(undeclared_members<SolverOptions>(), 1U);
  EXPECT_EQ(undeclared_members<MultigridOptions>(), 0U);
  EXPECT_EQ(undeclared_members<ChebyshevOptions>(), 0U);
  EXPECT_EQ(undeclared_members<GaussSeidelOptions>(), 0U);
  EXPECT_EQ(undeclared_members<IncompleteOptions>(), 0U);
  EXPECT_EQ(undeclared_members<IlukOptions>(), 0U);
}

}  // namespace
}  // namespace lacuna::test
