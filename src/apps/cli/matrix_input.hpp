// A matrix that the command line names: a file, whose header has been read, or a generator.
#pragma once

#include "progress.hpp"

#include <lacuna/convert.hpp>
#include <lacuna/generate.hpp>
#include <lacuna/read.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace lacuna::apps {

/// Nothing for the name of a file.
inline std::optional<Generator> generator_named(const std::string& name) {
  constexpr std::string_view prefix = "gen:";
  return name.starts_with(prefix) ? std::optional(parse_generator(name.substr(prefix.size()))) : std::nullopt;
}

/// It can be loaded once. `T` is a `Types`.
class MatrixInput {
 public:
  MatrixInput(const std::string& name, std::optional<FileSymmetry> symmetry) {
    if (const auto generator = generator_named(name)) {
      generator_ = *generator;
    } else {
      const auto show = [this](std::int64_t done, std::int64_t declared) { progress_.reading(done, declared); };
      file_.emplace(name, ReadOptions{.progress = show, .symmetry = symmetry});
    }
  }

  const std::optional<FileReader>& file() const { return file_; }
  double read_seconds() const { return read_seconds_; }

  /// The entries as the file lists them.
  template <class T>
  Coo<typename T::Scalar, typename T::Space> load_entries(const typename T::Exec& exec) {
    if (!file_) return to_coo(exec, generated<T>(exec));
    auto entries = file_->read_coo<typename T::Scalar>(exec);
    read_seconds_ = since_opening_.seconds();
    progress_.clear();
    return entries;
  }

  template <class T>
  typename T::Matrix load(const typename T::Exec& exec) {
    return file_ ? to_csr<typename T::Offset>(exec, load_entries<T>(exec)) : generated<T>(exec);
  }

 private:
  template <class T>
  typename T::Matrix generated(const typename T::Exec& exec) const {
    return generate<typename T::Scalar, std::int32_t, typename T::Offset>(exec, generator_);
  }

  Kokkos::Timer since_opening_;
  Progress progress_;
  Generator generator_;
  std::optional<FileReader> file_;
  double read_seconds_ = 0;
};

}  // namespace lacuna::apps
