# Makes the comment that opens a header its description, and keeps <lacuna/x.hpp> from being read as HTML.
1,/^#pragma once/ {
  s|^//|///|
  1s|^///|/// @file\n///|
}
/\/\/\// s|<\(lacuna/[a-z_.]*\)>|\1|g
