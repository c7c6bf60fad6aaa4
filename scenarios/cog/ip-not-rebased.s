! The scan moves a waiting frame to its new method, but leaves its ip.
MISTAKE = 3
        .include "become.s"
