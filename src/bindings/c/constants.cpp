#include "bindings/c/constants.hpp"

#include "base/message.hpp"

namespace lacuna::c {

void require_one_of(const char* argument, int given, std::initializer_list<Constant> constants) {
  for (const Constant& constant : constants) {
    if (constant.value == given) return;
  }
  std::vector<std::string> names;
  for (const Constant& constant : constants) names.emplace_back(constant.name);
  throw ArgumentError(detail::message(argument, " is ", given, " but must be ", detail::listed(names, " or ")));
}

Operation operation_of(const char* argument, lacuna_operation operation) {
  if (operation == 0 || operation == LACUNA_NO_TRANSPOSE) return Operation::none;
  require_one_of(argument, operation,
                 {LACUNA_CONSTANT(LACUNA_NO_TRANSPOSE), LACUNA_CONSTANT(LACUNA_TRANSPOSE),
                  LACUNA_CONSTANT(LACUNA_CONJUGATE_TRANSPOSE)});
  return operation == LACUNA_TRANSPOSE ? Operation::transpose : Operation::conjugate_transpose;
}

Order order_of(lacuna_order order) {
  require_one_of("order", or_default(order, LACUNA_NATURAL),
                 {LACUNA_CONSTANT(LACUNA_NATURAL), LACUNA_CONSTANT(LACUNA_MULTICOLOR)});
  return order == LACUNA_MULTICOLOR ? Order::multicolor : Order::natural;
}

void require_space(const char* argument, lacuna_space space) {
  require_one_of(argument, space, {LACUNA_CONSTANT(LACUNA_DEVICE), LACUNA_CONSTANT(LACUNA_HOST)});
}

std::string name_of_type(lacuna_type type) {
  for (const Constant& constant : {LACUNA_CONSTANT(LACUNA_INT32), LACUNA_CONSTANT(LACUNA_INT64),
                                   LACUNA_CONSTANT(LACUNA_FLOAT), LACUNA_CONSTANT(LACUNA_DOUBLE),
                                   LACUNA_CONSTANT(LACUNA_COMPLEX_FLOAT), LACUNA_CONSTANT(LACUNA_COMPLEX_DOUBLE)}) {
    if (constant.value == type) return constant.name;
  }
  return std::to_string(type);
}

}  // namespace lacuna::c
