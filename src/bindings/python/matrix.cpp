#include "bindings/python/matrix.hpp"

#include <lacuna/spgemm.hpp>

#include <nanobind/stl/string.h>

namespace lacuna::python {
namespace {

/// The offsets, columns and values of A * B.
nb::tuple multiply(const Stream* stream, const Matrix& A, const Matrix& B, const std::string& library) {
  return A.visit(stream, [&]<class Sparse>(const auto& exec, const Sparse& left) {
    const Sparse& right = B.like("spgemm", left);
    const auto C = [&] {
      const Working working;
      return within_kokkos(std::make_unique<Sparse>(spgemm(exec, left, right)));
    }();
    return nb::make_tuple(export_array(library, c::array_of(C->offsets()), C),
                          export_array(library, c::array_of(C->columns()), C),
                          export_array(library, c::array_of(C->values()), C));
  });
}

}  // namespace

Matrix::Matrix(const Stream* stream, std::int64_t rows, std::int64_t cols, const Input& offsets, const Input& columns,
               const Input& values, bool wide)
    : arrays{offsets, columns, values} {
  const Array given = Array::of("the matrix", values);
  const c::GivenMatrix A{rows,
                         cols,
                         0,
                         Array::of("the offsets", offsets).elements,
                         Array::of("the columns", columns).elements,
                         given.elements,
                         given.elements.space};
  start_kokkos(given.device);
  const Working working;
  // The arrays are checked on the default instance.
  if (stream != nullptr) Stream::instance<Kokkos::DefaultExecutionSpace>(stream).fence("lacuna::python::Matrix");
  stored = within_kokkos(
      std::make_unique<c::AnyStored>(c::check_and_store(A, wide ? LACUNA_INT64 : LACUNA_INT32, c::Storage::wrap)));
}

void Matrix::refuse_unlike(const char* call, const lacuna_array& values) const {
  const auto describe = [](const lacuna_array& array) {
    return detail::message(dtype_name(array.type), array.space == LACUNA_HOST ? " on the host" : " on the GPU");
  };
  const std::string own = describe(Array::of("the matrix", arrays[2]).elements);
  if (own == describe(values)) throw OverflowError(detail::message(call, ": one matrix alone needs 64-bit offsets"));
  throw ArgumentError(detail::message(call, ": one matrix has ", describe(values), ", but the other ", own));
}

void bind_matrix(nb::module_& core) {
  nb::class_<Matrix>(core, "Matrix")
      .def(nb::init<const Stream*, std::int64_t, std::int64_t, const Input&, const Input&, const Input&, bool>(),
           nb::arg("stream").none(), nb::arg("rows"), nb::arg("cols"), nb::arg("offsets"), nb::arg("columns"),
           nb::arg("values"), nb::arg("wide"))
      .def_prop_ro("shares_values", [](const Matrix& A) {
        return std::visit([](const auto& stored) { return stored->is_wrapped; }, *A.stored);
      });
  core.def("spgemm", multiply, nb::arg("stream").none(), nb::arg("A"), nb::arg("B"), nb::arg("library"));
}

}  // namespace lacuna::python
