/* Lights and area lights. */
#pragma once

#include "import/pbrt/reader.h"

DirectiveAction read_light, read_area_light;
