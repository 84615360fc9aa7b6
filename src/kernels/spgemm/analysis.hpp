// Everything about a sparse product that does not depend on values: C's pattern, and which kernel computes each row.
#pragma once

#include "kernels/spgemm/allowance.hpp"
#include "kernels/spgemm/kernels.hpp"
#include "kernels/spgemm/listed.hpp"
#include "kernels/spgemm/survey.hpp"

#include <lacuna/spgemm.hpp>

namespace lacuna::detail {

struct ProductRequest {
  const char* call;
  SpgemmVariant variant;
  std::size_t scalar_bytes;
  bool for_plan;
  std::int64_t expected_updates;
};

template <class Space, class Index, class Offset>
class ProductAnalysis {
 public:
  using Exec = ExecutionSpaceOf<Space>;

  /// The factors and the mask, which may be null, must be valid. Throws OverflowError or MemoryError. Work may still
  /// be running on `exec` afterwards.
  ProductAnalysis(const Exec& exec, const Factors<Index, Offset>& factors, const Mask<Space, Index, Offset>* mask,
                  const ProductRequest& request, Allowance<Space>& allowance);

  const Vector<const Offset, Space>& offsets() const { return offsets_; }
  const Vector<const Index, Space>& columns() const { return columns_; }
  /// Without the bytes.
  const SpgemmReport& report() const { return report_; }

  /// Enqueues the kernels. The first call completes the columns.
  template <class Scalar>
  void compute_values(const Exec& exec, const Factors<Index, Offset>& factors, const Scalar* a, const Scalar* b,
                      Scalar* c) {
    if (columns_.size() == 0) return;
    if (list_.cuts.size() > 0) return listed_values(exec, list_, a, b, c);
    const ProductValues<Scalar, Index, Offset> product{factors, pattern(factors), a, b, c};
    if (census_[Bin::shared_row] > 0)
      long_row_values(exec, product, rows_in(Bin::shared_row, shared_pieces_), piece_entries_, masked_);
    if (census_[Bin::long_row] > 0)
      long_row_values(exec, product, rows_in(Bin::long_row, pieces_), piece_entries_, masked_);
    if (census_[Bin::short_row] > 0) short_row_values(exec, product, rows_in(Bin::short_row), masked_);
    if (census_[Bin::searched] > 0) searched_values(exec, product, rows_in(Bin::searched));
    if (census_[Bin::recorded] > 0) recorded_values(exec, product, rows_in(Bin::recorded), places());
    if (census_[Bin::dense] > 0)
      dense_values(exec, product, rows_in(Bin::dense), windows_, window_memory_.data(), masked_);
    if (census_[Bin::merge] > 0) merge_values(exec, product, rows_in(Bin::merge), unwritten_columns_);
    unwritten_columns_ = nullptr;
  }

 private:
  struct Builder;
  /// Its last element holds the cursors with which it was filled.
  using List = Vector<RowPiece<Index>, Space>;

  Pattern<Index, Offset> pattern(const Factors<Index, Offset>& factors) const {
    return {factors.A.rows, factors.B.cols, static_cast<Offset>(columns_.size()), offsets_.data(), columns_.data()};
  }

  BinRows<Index> rows_in(Bin bin, const List& list = {}, bool leaders_only = false) const {
    return {tags_.data(), bin, leaders_only,
            static_cast<std::int64_t>(list.size() > 0 ? list.size() - 1 : tags_.size()), list.data()};
  }

  Places places() const { return {recording_, place_starts_.data(), place_memory_.data()}; }

  bool masked_;
  Vector<const Offset, Space> offsets_;
  Vector<const Index, Space> columns_;
  /// The columns, while those of the merged rows wait to be written together with their values.
  Index* unwritten_columns_ = nullptr;
  SpgemmReport report_;

  Vector<RowTag, Space> tags_;
  Census census_;
  int piece_entries_ = 0;
  List pieces_;
  List shared_pieces_;
  DenseWindows windows_;
  Vector<char, Space> window_memory_;
  Recording recording_;
  Vector<std::int64_t, Space> place_starts_;
  Vector<char, Space> place_memory_;
  ProductList<Space, Index, Offset> list_;
};

}  // namespace lacuna::detail
