package bridge

import "slices"

// User is the holder of a token.
type User struct {
	Name string `json:"user"`
	Role Role   `json:"role"`
	// Scope is nil for a token that reaches every model.
	Scope *Scope `json:"scope,omitempty"`
	// TokenID tells the token from a later one of the same name. It never crosses the bridge.
	TokenID string `json:"-"`
}

// Role is what a token allows.
type Role string

// The roles.
const (
	Full Role = "full"
	// PredictOnly reads models' cards, builds site profiles and predicts. It changes nothing but its
	// own contributions to the studies in its scope.
	PredictOnly Role = "predict"
)

// Scope names the only models and studies that a token reaches.
type Scope struct {
	Models  []string `json:"models,omitempty"`
	Studies []string `json:"studies,omitempty"`
}

// Check reports a name that no model or study can have.
func (s *Scope) Check() error {
	for _, name := range slices.Concat(s.Models, s.Studies) {
		if err := CheckName(name); err != nil {
			return err
		}
	}
	return nil
}

func (u User) reachesModel(name string) bool {
	return u.Scope == nil || slices.Contains(u.Scope.Models, name)
}

func (u User) reachesStudy(name string) bool {
	if u.Scope == nil {
		return u.Role == Full
	}
	return slices.Contains(u.Scope.Studies, name)
}

// leads keeps one hospital from closing, thinning or training on a study that another opened.
func (u User) leads(study Study) bool {
	return u.Role == Full && (u.Scope == nil || u.Name == study.Opener)
}

func (u User) outOfScope(kind, name string) error {
	return Forbidden.Errorf("the token %q is not for the %s %q: ask the server's operator for one that is", u.Name, kind, name)
}
