// Stands in for the CUDA runtime where CUDA is not installed.
#pragma once
#include "uniprove_device.h"
