! The same becomes with no forwarders.
EAGER = 1
        .include "barriers.s"
