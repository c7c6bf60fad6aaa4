! The conversion works out whether the new ip is in the method, and ignores the answer.
MISTAKE = 2
        .include "convert.s"
