<p>${featured}</p>
