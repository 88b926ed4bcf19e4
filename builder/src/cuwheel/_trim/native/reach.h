// Deciding what stays.
#pragma once

#include "outline.h"

// Sets `is_kept`, and for a device pass `loses_body`.
void mark_reached(Outline& outline, bool for_device);
