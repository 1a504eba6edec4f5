// Stands in for the HIP runtime where ROCm is not installed.
#pragma once
#include "../uniprove_device.h"
