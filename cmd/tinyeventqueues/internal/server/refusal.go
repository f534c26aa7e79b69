package server

import (
	"encoding/json"
	"net/http"
)

// retryAfterSeconds is how long a sender is asked to wait after a 503.
const retryAfterSeconds = "5"

// A refusal is an error with the status that answers it. Its text goes to the client.
type refusal struct {
	status int
	why    string
}

func (r refusal) Error() string { return r.why }

func refuse(w http.ResponseWriter, r refusal) {
	// To keep the connection, net/http would read the rest of the body before it answered.
	w.Header().Set("Connection", "close")
	switch r.status {
	case http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", retryAfterSeconds)
	case http.StatusMethodNotAllowed:
		w.Header().Set("Allow", http.MethodPost)
	}
	writeJSON(w, r.status, map[string]string{"error": r.why})
}

func writeJSON(w http.ResponseWriter, status int, fields map[string]string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(fields) // A client that has left needs no answer.
}
