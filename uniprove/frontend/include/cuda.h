// Stands in for the CUDA driver header where CUDA is not installed.
#pragma once
#include "uniprove_device.h"
