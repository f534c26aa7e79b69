package server

import (
	"bytes"
	"errors"
	"net/http"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
)

// serveMethod runs a method of the pipeline's table. Whoever has the token is an operator.
func (s *Server) serveMethod(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		refuse(w, refusal{http.StatusMethodNotAllowed, "a method is called with POST"})
		return
	}
	var reply []byte
	err := s.apiBodies.read(w, r, func(argument []byte) (err error) {
		if len(bytes.TrimSpace(argument)) == 0 {
			argument = []byte("{}")
		}
		reply, err = s.options.Pipeline.Call(r.Context(), r.PathValue("method"), argument)
		return err
	})
	switch refused, isRefusal := errors.AsType[refusal](err); {
	case isRefusal:
		refuse(w, refused)
	case errors.Is(err, pipeline.ErrUnknownMethod), errors.Is(err, pipeline.ErrUnknownID):
		refuse(w, refusal{http.StatusNotFound, err.Error()})
	case errors.Is(err, pipeline.ErrInvalid), errors.Is(err, pipeline.ErrBadConfig):
		refuse(w, refusal{http.StatusBadRequest, err.Error()})
	case err != nil:
		refuse(w, refusal{http.StatusServiceUnavailable, err.Error()})
	default:
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(append(reply, '\n')) // A client that has left needs no answer.
	}
}
