package history

import "slices"

// Transfer is one that was acknowledged, between accounts numbered from 0.
type Transfer struct {
	From, To int
	Amount   int64
}

// CheckBank checks the balances of accounts that all opened with the same, once no deposit is on its way.
func CheckBank(opening int64, transfers []Transfer, balances []int64) error {
	want := slices.Repeat([]int64{opening}, len(balances))
	for _, t := range transfers {
		want[t.From] -= t.Amount
		want[t.To] += t.Amount
	}
	var surplus int64
	for _, balance := range balances {
		surplus += balance - opening
	}
	switch {
	case surplus != 0:
		return violation("the total is off by %+d: the balances are %d, want %d", surplus, balances, want)
	case !slices.Equal(balances, want):
		return violation("the balances are %d, want %d", balances, want)
	case slices.Min(balances) < 0:
		return violation("an account is overdrawn: the balances are %d", balances)
	}
	return nil
}
