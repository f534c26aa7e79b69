package server

import (
	"crypto/tls"
	"fmt"
	"net"
	"sync/atomic"
)

// A Certificate is a TLS certificate that can be replaced while it is in use.
type Certificate struct {
	CertFile, KeyFile string
	current           atomic.Pointer[tls.Certificate]
}

// Load reads the two files. If that fails, the certificate in use stays.
func (c *Certificate) Load() error {
	pair, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
	if err != nil {
		return fmt.Errorf("load the TLS certificate %s and its key %s: %w", c.CertFile, c.KeyFile, err)
	}
	c.current.Store(&pair)
	return nil
}

// Secure returns a listener that speaks TLS with the certificate last loaded.
func (c *Certificate) Secure(listener net.Listener) net.Listener {
	return tls.NewListener(listener, &tls.Config{
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return c.current.Load(), nil },
	})
}
