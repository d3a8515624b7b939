package view

// LogLine is something that an actor printed, or that the host said of it.
type LogLine struct {
	Time  string `json:"time"`
	Level string `json:"level"`
	Text  string `json:"text"`
}
