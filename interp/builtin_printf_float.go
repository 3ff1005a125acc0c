package interp

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
)

// A longDouble has the 64-bit mantissa that bash computes with on x86-64. With a
// float64, printf %.2f 2.675 would round the other way. nil is not a number.
type longDouble struct{ *big.Float }

// parseLongDouble reads the longest start of text that is a number, and reports whether that was all of it.
func parseLongDouble(text string) (x longDouble, complete bool) {
	for end := min(len(text), 4096); end > 0; end-- {
		prefix := strings.ToLower(text[:end])
		if strings.TrimLeft(prefix, "+-") == "nan" {
			return longDouble{}, end == len(text)
		}
		prefix = strings.Replace(prefix, "infinity", "inf", 1)
		_, exponent, _ := strings.Cut(prefix, "e")
		if strings.ContainsAny(prefix, "_o") || strings.HasPrefix(prefix, "0b") || len(exponent) > 5 && !strings.Contains(prefix, "x") {
			continue
		}
		if f, _, err := big.ParseFloat(prefix, 0, 64, big.ToNearestEven); err == nil {
			return longDouble{f}, end == len(text)
		}
	}
	return longDouble{new(big.Float)}, false
}

func (x longDouble) text(verb byte, precision int, alternate bool) (text string, finite bool) {
	switch {
	case x.Float == nil:
		return "nan", false
	case x.IsInf():
		return strings.ToLower(x.String()), false
	case verb == 'a':
		return x.Text('x', precision), true
	case verb == 'g':
		precision = max(precision, 1)
		_, power, _ := strings.Cut(x.Text('e', precision-1), "e")
		if exponent, _ := strconv.Atoi(power); exponent < -4 || exponent >= precision {
			text = x.Text('e', precision-1)
		} else {
			text = x.Text('f', precision-1-exponent)
		}
	default:
		text = x.Text(verb, precision)
	}
	mantissa, power, scientific := strings.Cut(text, "e")
	if hasPoint := strings.Contains(mantissa, "."); alternate && !hasPoint {
		mantissa += "."
	} else if verb == 'g' && hasPoint && !alternate {
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	}
	if scientific {
		return fmt.Sprintf("%se%s", mantissa, power), true
	}
	return mantissa, true
}
