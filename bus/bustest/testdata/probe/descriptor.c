#include "descriptor.h"

TINYBUS_DESCRIPTOR("probe", "1.2.3");
