// Reads a CSR matrix from plain text, converts it to ELL on the device, and prints the padded arrays and y = A x.
// The file has four lines of numbers: x, the row offsets, the columns and the values. Indices count from 0.
#include <lacuna/lacuna.hpp>

#include <fstream>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

template <class Number>
lacuna::Vector<Number> read_line(std::istream& file, const std::string& what) {
  std::string line;
  if (!std::getline(file, line)) throw std::runtime_error("the file ends before " + what);
  std::istringstream words(line);
  std::vector<Number> numbers;
  for (Number number; words >> number;) numbers.push_back(number);
  if (!words.eof())
    throw std::runtime_error("cannot read number " + std::to_string(numbers.size() + 1) + " of " + what);
  const lacuna::Vector<Number, Kokkos::HostSpace> host(numbers.data(), numbers.size());
  return lacuna::copy_to<lacuna::DefaultSpace>(Kokkos::DefaultExecutionSpace(), host);
}

void run(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot open " + path);
  const auto x = read_line<double>(file, "x");
  const auto offsets = read_line<int>(file, "the row offsets");
  const auto columns = read_line<int>(file, "the columns");
  const auto values = read_line<double>(file, "the values");

  const Kokkos::DefaultExecutionSpace exec;
  const lacuna::Csr<double> A(offsets.extent_int(0) - 1, x.extent_int(0), offsets, columns, values);
  const lacuna::Ell<double> ell = lacuna::to_ell(exec, A);
  const lacuna::Vector<double> y("y", A.rows());
  lacuna::spmv(exec, ell, x, y);

  const auto host = lacuna::copy_to<Kokkos::HostSpace>(exec, ell);
  std::cout << "ELL of width " << host.width() << ", a row a line: columns (-1 is padding) | values\n";
  for (int row = 0; row < host.rows(); ++row) {
    for (int slot = 0; slot < host.width(); ++slot) std::cout << host.column(row, slot) << ' ';
    std::cout << '|';
    for (int slot = 0; slot < host.width(); ++slot) std::cout << ' ' << host.value(row, slot);
    std::cout << '\n';
  }
  const auto result = lacuna::copy_to<Kokkos::HostSpace>(exec, y);
  std::cout << "y =";
  for (int row = 0; row < host.rows(); ++row) std::cout << ' ' << result(row);
  std::cout << '\n';
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    if (argc != 2) throw std::runtime_error("usage: example_ell_from_text FILE");
    run(argv[1]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
