#include <lacuna/version.hpp>

namespace lacuna {

Version version() { return {LACUNA_VERSION, LACUNA_VERSION_STRING}; }

}  // namespace lacuna
