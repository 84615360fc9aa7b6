// The JSON library, for the two files that read and write configurations.
#pragma once

#include "base/message.hpp"

#include <lacuna/error.hpp>
#include <lacuna/solver_config.hpp>

#include <nlohmann/json.hpp>

namespace lacuna::detail {

using Json = nlohmann::ordered_json;

/// Throws ArgumentError, also for a key that is given twice.
Json parse_json(std::string_view text);

inline std::string dump(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace lacuna::detail
