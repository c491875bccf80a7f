from .checks import check_against_library as check_against_library
from .draws import held_out_draws as held_out_draws
from .draws import summarise_draws as summarise_draws
from .players import Study as Study
from .players import fresh_players as fresh_players
from .players import heroes_people as heroes_people
from .players import kind_of_people as kind_of_people
from .players import movement_studies as movement_studies
