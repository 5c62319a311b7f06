// Package wire defines what passes between the module and its hosts: the page and the sandbox.
package wire

import (
	"errors"

	"lbc/shared/card"
	"lbc/shared/prepare"
	"lbc/shared/report"
	"lbc/shared/table"
)

// Failure is an error. Stop is set if a decision of the user's would let the work go on.
type Failure struct {
	Message string        `json:"message"`
	Stop    *prepare.Stop `json:"stop,omitempty"`
	// NeedsFormats asks the host to pass the files through package formats, and to call again.
	NeedsFormats bool `json:"needs_formats,omitempty"`
}

// FailureOf describes an error to a host.
func FailureOf(err error) Failure {
	failure := Failure{Message: err.Error(), NeedsFormats: errors.Is(err, table.ErrNeedsFormats)}
	errors.As(err, &failure.Stop)
	return failure
}

// Purpose says what a file is prepared for: training if there is no model.
type Purpose struct {
	Model *card.Model `json:"model"`
	Site  *card.Site  `json:"site"`
	// Learning says that the model stands for a study, which is sent the outcomes too.
	Learning bool `json:"learning,omitempty"`
	// Keepsakes are those of the tables that this device gave to the model, whole or as one of its centres.
	Keepsakes []Keepsake `json:"keepsakes,omitempty"`
}

// Keepsake is what a device keeps of a table that it sent for training. It never goes to a server.
type Keepsake struct {
	// Digest is the table's or the centre's, which the model's card has too.
	Digest string     `json:"digest"`
	Key    report.Key `json:"key"`
	// HeldBack are the headers that stay out when the model is used.
	HeldBack []string `json:"held_back,omitempty"`
}

// KeyOf is a report.Keys.
func (p Purpose) KeyOf(digest string) report.Key {
	for _, kept := range p.Keepsakes {
		if kept.Digest == digest {
			return kept.Key
		}
	}
	return nil
}

// Choices are the saved settings, and the one that is asked for each time.
type Choices struct {
	Settings     prepare.Settings `json:"settings"`
	SendOutcomes bool             `json:"send_outcomes"`
	// Carried says that the settings serve many files, so this one need not have their outcome, ID or kept columns.
	// If they name no ID, the file's own key stands in.
	Carried bool `json:"carried,omitempty"`
}
