// The whole public API.
#pragma once

#include <lacuna/convert.hpp>
#include <lacuna/coo.hpp>
#include <lacuna/copy.hpp>
#include <lacuna/csr.hpp>
#include <lacuna/error.hpp>
#include <lacuna/generate.hpp>
#include <lacuna/read.hpp>
#include <lacuna/spmv.hpp>
#include <lacuna/statistics.hpp>
#include <lacuna/topology.hpp>
#include <lacuna/validate.hpp>
#include <lacuna/write.hpp>
