package schema

import "testing"

func TestSettingsAreReadInAnySpellingOrRefusedByTheirField(t *testing.T) {
	type settings struct {
		Batch int     `json:"batch"`
		Rate  float64 `json:"rate"`
		On    bool    `json:"on"`
	}
	for _, text := range []string{`{"batch":100}`, `{"batch":100.0}`, `{"batch":1e2}`} {
		var got settings
		if err := ReadSettings([]byte(text), &got); err != nil || got.Batch != 100 {
			t.Errorf("%s gives %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		`{"batch":1.5}`: `"batch" must be a whole number`, `{"batch":"1"}`: `"batch" must be a whole number`, `{"batch":1e999}`: `"batch" must be a whole number`,
		`{"Batch":1}`: `there is no field "Batch"`, `{"rate":"1"}`: `"rate" must be a number`, `{"on":1}`: `"on" must be true or false`,
	} {
		if err := ReadSettings([]byte(text), new(settings)); err == nil || Cause(err) != want {
			t.Errorf("%s gives %v, want %s", text, err, want)
		}
	}
}
