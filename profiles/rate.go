package profiles

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Rate is the speed of a link in bits a second; zero is unknown.
type Rate float64

var rateText = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?([kmgt])(?:bit|bit/s|bps)$`)

// ParseRate reads a rate such as 100mbit or 200gbit. "" and "0" are the zero Rate.
func ParseRate(text string) (Rate, error) {
	if text == "" || text == "0" {
		return 0, nil
	}
	parts := rateText.FindStringSubmatch(strings.ToLower(text))
	if parts == nil {
		return 0, fmt.Errorf("%q is not a link rate; write it as in 100mbit or 200gbit", text)
	}
	number, err := strconv.ParseFloat(parts[1], 64)
	return Rate(number) * map[string]Rate{"k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12}[parts[2]], err
}

// Text is the rate as a profile writes it.
func (r Rate) Text() string {
	return strings.ToLower(strings.NewReplacer(" ", "", "/s", "").Replace(r.String()))
}

// MBps is the rate in osu_bw's unit, millions of bytes a second.
func (r Rate) MBps() float64 { return float64(r) / 8e6 }

func (r Rate) String() string {
	if r >= 1e9 {
		return fmt.Sprintf("%.4g Gbit/s", float64(r)/1e9)
	}
	return fmt.Sprintf("%.4g Mbit/s", float64(r)/1e6)
}
