"""`fits/cart`"""

from batten.methods.cart.fit import fit_cart
from batten.methods.cart.report import CartClassReport, CartReport
from batten.methods.cart.request import CartRequest
from batten.methods.list_request import LIST_EXAMPLE
from batten.methods.method import Method, OtherFit

METHOD = Method(
    "cart",
    "Fit a pruned tree",
    "Grows a tree, then prunes it to the subtree that minimises deviance / Σw + λ × leaves, with λ chosen by "
    "cross-validation.",
    CartRequest,
    fit_cart,
    CartReport,
    LIST_EXAMPLE,
    classes=OtherFit(fit_cart, CartClassReport),
)
